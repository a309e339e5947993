"""`[senses]`."""

from house.settings.section import Section


class SensesSettings(Section):
    pass
