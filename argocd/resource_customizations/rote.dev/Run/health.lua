local status = obj.status or {}
if status.phase == nil then
  return { status = "Progressing", message = "Waiting for Rote's manager" }
end

local message = status.reason or status.phase
if status.outcome ~= nil and status.outcome ~= message then
  message = message .. " (" .. status.outcome .. ")"
end
if status.waiting ~= nil then
  -- The id comes first, so that no words of a page can pass for it.
  message = "Question " .. status.waiting.id .. ": " .. status.waiting.message
elseif status.message ~= nil then
  message = message .. ": " .. status.message
end

local health = { Succeeded = "Healthy", Failed = "Degraded", Cancelled = "Degraded", Waiting = "Suspended" }
return { status = health[status.phase] or "Progressing", message = message }
