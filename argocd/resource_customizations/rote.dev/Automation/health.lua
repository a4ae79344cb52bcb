local status = obj.status or {}
local conditions = {}
for _, condition in ipairs(status.conditions or {}) do
  conditions[condition.type] = condition
end
local ready, stalled = conditions.Ready, conditions.Stalled

if status.observedGeneration ~= obj.metadata.generation or ready == nil then
  return { status = "Progressing", message = "Waiting for Rote's manager" }
end
if stalled ~= nil and stalled.status == "True" then
  return { status = "Degraded", message = stalled.message }
end
if ready.status ~= "True" then
  return { status = "Progressing", message = ready.message }
end
-- The status Suspended would hold up the sync's later waves and hooks.
if obj.spec.suspend then
  return { status = "Healthy", message = "Suspended. " .. ready.message }
end
return { status = "Healthy", message = ready.message }
