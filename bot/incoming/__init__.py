"""From what Discord tells the bot to stored letters and remarks."""
