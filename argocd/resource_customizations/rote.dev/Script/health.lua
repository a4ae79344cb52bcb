local status = obj.status or {}
if status.observedGeneration == obj.metadata.generation then
  for _, condition in ipairs(status.conditions or {}) do
    if condition.type == "Ready" then
      -- A Script depends on nothing else, so only an edit cures it.
      return { status = condition.status == "True" and "Healthy" or "Degraded", message = condition.message }
    end
  end
end
return { status = "Progressing", message = "Waiting for Rote's manager" }
