"""Running searches while the game goes on: within each frame's budget."""

from outwit.plugins.agents.scheduling.budget import Budget
from outwit.plugins.agents.scheduling.request import SEARCH_AGAIN, Answer, Query, Request
from outwit.plugins.agents.scheduling.scheduler import Scheduler
from outwit.plugins.agents.scheduling.search import Search

__all__ = ["SEARCH_AGAIN", "Answer", "Budget", "Query", "Request", "Scheduler", "Search"]
