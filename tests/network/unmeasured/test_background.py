from dataclasses import replace

import numpy as np

from netid.network.unmeasured.background import stand_in_penalty
from netid.nodes.task import Selection
from netid.terms.factor import Factor


def test_followers_pay_a_penalty_only_where_a_driver_acts_with_a_delay():
    empty, odds, followers = np.zeros(0), np.full((4, 4), 5.0), np.array([True, True, True, False])
    at_once = [Selection(target, (), (), empty, empty, empty, np.zeros(4)) for target in range(4)]
    assert not stand_in_penalty(odds, followers, at_once).any()
    for sign in {"terms": (Factor(0, 1),), "coef": (np.ones(1),)}, {"alternatives": {1: (2,)}}:
        penalty = stand_in_penalty(odds, followers, [replace(at_once[0], **sign), *at_once[1:]])
        assert penalty[:3].all() and not penalty[3].any()
