import pytest
from novel import chapters
from projects import Project

from glozz_io.document import without_annotations
from glozz_io.privacy.blind import make_blind
from recommender.server import service


@pytest.mark.parametrize("blind", [0, 1])
def test_a_projects_cast_comes_with_each_request_unless_it_is_blind(client, monkeypatch, blind):
    states, read_state = [], service.read_state

    def noting(*arguments):
        states.append(read_state(*arguments))
        return states[-1]

    monkeypatch.setattr(service, "read_state", noting)
    document = without_annotations(chapters()[0])
    make_blind([document], blind)
    project = Project(document)
    project.suggested(client, project.open(document.id))
    assert service.evident_work(states[0]).cast == ([] if blind else document.cast)
