"""axe-core, on a page in Chromium."""

from axe_playwright_python.base import AXE_SCRIPT

_SERIOUS = """async () => (await axe.run({resultTypes: ["violations"], iframes: false})).violations
  .filter(({impact}) => ["serious", "critical"].includes(impact))
  .flatMap(({id, nodes}) => nodes.map(({target}) => `${id}: ${target}`))"""


def serious_faults(frame):
    if not frame.evaluate("'axe' in window"):
        frame.evaluate(AXE_SCRIPT)
    return frame.evaluate(_SERIOUS)
