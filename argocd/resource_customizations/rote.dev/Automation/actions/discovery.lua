local suspended = obj.spec.suspend == true
return {
  ["run-now"] = { disabled = false, displayName = "Run now", iconClass = "fa fa-fw fa-play" },
  suspend = { disabled = suspended, displayName = "Suspend", iconClass = "fa fa-fw fa-pause-circle" },
  resume = { disabled = not suspended, displayName = "Resume", iconClass = "fa fa-fw fa-play-circle" },
}
