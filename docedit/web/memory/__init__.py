"""Private. The Memory view's routes."""

from docedit.web.memory import facts, overview, sessions

routes = [*overview.routes, *facts.routes, *sessions.routes]
