"""Routes from anywhere to one goal, for the price of one search."""

from outwit.plugins.space.navigation.fields.goal_field import GoalField

__all__ = ["GoalField"]
