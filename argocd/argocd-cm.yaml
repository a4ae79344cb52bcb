# Written by `make generate` from resource_customizations/. Do not edit.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.rote.dev_Automation: |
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
  resource.customizations.actions.rote.dev_Automation: |
    discovery.lua: |
      local suspended = obj.spec.suspend == true
      return {
        ["run-now"] = { disabled = false, displayName = "Run now", iconClass = "fa fa-fw fa-play" },
        suspend = { disabled = suspended, displayName = "Suspend", iconClass = "fa fa-fw fa-pause-circle" },
        resume = { disabled = not suspended, displayName = "Resume", iconClass = "fa fa-fw fa-play-circle" },
      }
    definitions:
    - name: resume
      action.lua: |
        obj.spec.suspend = nil
        return obj
    - name: run-now
      action.lua: |
        local run = {
          apiVersion = obj.apiVersion,
          kind = "Run",
          metadata = {
            -- A name that was used before would share that Run's entries in the ledger.
            generateName = obj.metadata.name .. "-",
            namespace = obj.metadata.namespace,
            -- The owner puts the Run in the Application's tree. A tracking label would have it pruned.
            ownerReferences = {
              { apiVersion = obj.apiVersion, kind = obj.kind, name = obj.metadata.name, uid = obj.metadata.uid },
            },
          },
          spec = { automationRef = { name = obj.metadata.name } },
        }
        return { { operation = "create", resource = run } }
    - name: suspend
      action.lua: |
        obj.spec.suspend = true
        return obj
  resource.customizations.health.rote.dev_Run: |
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
  resource.customizations.actions.rote.dev_Run: |
    discovery.lua: |
      local waiting = (obj.status or {}).waiting or {}
      return {
        approve = {
          disabled = not waiting.approval or obj.spec.cancel == true,
          displayName = "Approve",
          iconClass = "fa fa-fw fa-check",
          params = { { name = "id" } },
        },
      }
    definitions:
    - name: approve
      action.lua: |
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
  resource.customizations.health.rote.dev_Script: |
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
