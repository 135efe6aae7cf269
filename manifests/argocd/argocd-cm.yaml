# Argo CD's health checks for Castellan's kinds. Merge them into its ConfigMap:
#   kubectl -n argocd patch configmap argocd-cm --patch-file manifests/argocd/argocd-cm.yaml
data:
  resource.customizations.health.castellan.dev_KafkaCluster: &health |
    local conditions = {}
    if obj.status ~= nil and obj.status.conditions ~= nil then
      for _, condition in ipairs(obj.status.conditions) do
        conditions[condition.type] = condition
      end
    end

    local ready = conditions.Ready
    if ready == nil or ready.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator to see this spec."}
    end

    local status = "Progressing"
    if ready.status == "True" then
      status = "Healthy"
    elseif ready.reason == "Paused" then
      status = "Suspended"
    elseif ready.reason == "ConnectorFailed" then
      status = "Degraded"
    elseif conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
      status = "Degraded"
    end
    return {status = status, message = ready.reason .. ": " .. ready.message}
  resource.customizations.health.castellan.dev_KafkaTopic: *health
  resource.customizations.health.castellan.dev_KafkaUser: *health
  resource.customizations.health.castellan.dev_KafkaRestore: *health
  resource.customizations.health.castellan.dev_KafkaConnect: *health
  resource.customizations.health.castellan.dev_KafkaConnector: *health
