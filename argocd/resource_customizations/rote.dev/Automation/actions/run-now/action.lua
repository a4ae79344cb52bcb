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
