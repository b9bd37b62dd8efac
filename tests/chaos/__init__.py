"""Plays matches through real processes while parts of the service fail, and then checks that nothing was lost."""
