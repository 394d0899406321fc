"""Private. The Memory view's routes."""

from docedit.web.memory import facts, overview, sessions, verdicts

routes = [*overview.routes, *facts.routes, *verdicts.routes, *sessions.routes]
