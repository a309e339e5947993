"""`[learner]`."""

from house.settings.section import Section


class LearnerSettings(Section):
    pass
