-- What Argo CD gives a script from argocd-cm: the base functions and table, but no string or math.
std = "lua51"
not_globals = { "string", "math", "io", "debug", "coroutine" }
globals = { "obj" }
read_globals = { "actionParams" }
