local waiting = (obj.status or {}).waiting or {}
return {
  approve = {
    disabled = not waiting.approval or obj.spec.cancel == true,
    displayName = "Approve",
    iconClass = "fa fa-fw fa-check",
    params = { { name = "id" } },
  },
}
