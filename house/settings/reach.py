"""`[reach]`."""

from house.settings.section import Section


class ReachSettings(Section):
    pass
