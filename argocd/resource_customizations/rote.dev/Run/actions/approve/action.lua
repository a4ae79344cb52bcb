-- Argo CD reads the Run anew for an action. Only the id ties the answer to what the person saw.
local id = (actionParams or {}).id
local waiting = (obj.status or {}).waiting or {}
if not waiting.approval or obj.spec.cancel then
  error("the Run waits for no approval", 0)
end
if id == nil or id == "" then
  error("give the parameter id, from the Run's health message; that takes Argo CD 3.1 or later", 0)
end
if id ~= waiting.id then
  error("the Run does not wait on that question; look at what it asks now", 0)
end
for _, response in ipairs(obj.spec.responses or {}) do
  if response.id == id then
    error("the question has been answered already", 0)
  end
end
-- Earlier answers have been used, and may be secret.
obj.spec.responses = { { id = id, approve = true } }
return obj
