"""Koskinen's model: the true network and each informant's accuracy, from everyone's reports."""
