from model.calibration import Calibration
from model.inference.decoding import Links
from model.training.link_calibration import LinkCalibrator

NEW, SURE = Links(1.0, []), Links(0.0, [(0, 1.0)])


def fitted(links, entities, copies=250):
    return LinkCalibrator([(links, entities)] * copies).adjusted(Calibration()).new_entity_shift


def test_a_scorer_that_links_too_readily_is_held_back():
    links = [NEW, *[SURE] * 7, NEW, Links(0.48, [(8, 0.52)])]
    assert fitted(links, [0] * 8 + [1, 2]) == 0.3
    assert fitted(links, [0] * 8 + [1, 1]) == 0.0
    assert fitted(links, [0] * 8 + [1, 2], copies=30) == 0.0
