# What OpenShift's restricted-v2 refuses beyond Pod Security "restricted", in namespaces that have a range of ids.
# OpenShift also fills in the ids that a pod leaves out.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: restricted-v2}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  variables:
    - name: range
      expression: namespaceObject.metadata.annotations['openshift.io/sa.scc.uid-range'].split('/').map(part, int(part))
    - name: group
      expression: int(namespaceObject.metadata.annotations['openshift.io/sa.scc.supplemental-groups'].split('/')[0])
    - name: contexts
      expression: >-
        [object.spec.securityContext] +
        (object.spec.containers + object.spec.?initContainers.orValue([])).filter(c, has(c.securityContext)).map(c, c.securityContext)
  validations:
    - message: runAsUser must be in the namespace's range
      expression: >-
        variables.contexts.all(c, !has(c.runAsUser) ||
          (c.runAsUser >= variables.range[0] && c.runAsUser < variables.range[0] + variables.range[1]))
    - message: fsGroup must be the first of the namespace's groups
      expression: object.spec.securityContext.?fsGroup.orValue(variables.group) == variables.group
    - message: seLinuxOptions must be left to the namespace
      expression: variables.contexts.all(c, !has(c.seLinuxOptions))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: restricted-v2}
spec:
  policyName: restricted-v2
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels: {scc: restricted-v2}
