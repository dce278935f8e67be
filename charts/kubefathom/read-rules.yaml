# Every kind that kubefathom reads, except Secrets.
- apiGroups: ["apps"]
  verbs: [get, list]
  resources:
    - daemonsets
    - deployments
    - replicasets
    - statefulsets
- apiGroups: ["batch"]
  verbs: [get, list]
  resources:
    - cronjobs
    - jobs
- apiGroups: [""]
  verbs: [get, list]
  resources:
    - configmaps
    - endpoints
    - events
    - limitranges
    - namespaces
    - nodes
    - persistentvolumeclaims
    - persistentvolumes
    - pods
    - replicationcontrollers
    - resourcequotas
    - serviceaccounts
    - services
- apiGroups: ["coordination.k8s.io"]
  verbs: [get, list]
  resources:
    - leases
- apiGroups: ["discovery.k8s.io"]
  verbs: [get, list]
  resources:
    - endpointslices
- apiGroups: ["networking.k8s.io"]
  verbs: [get, list]
  resources:
    - ingresses
    - networkpolicies
- apiGroups: ["apiregistration.k8s.io"]
  verbs: [get, list]
  resources:
    - apiservices
- apiGroups: ["storage.k8s.io"]
  verbs: [get, list]
  resources:
    - csidrivers
    - csinodes
    - csistoragecapacities
    - storageclasses
    - volumeattachments
- apiGroups: ["scheduling.k8s.io"]
  verbs: [get, list]
  resources:
    - priorityclasses
- apiGroups: ["node.k8s.io"]
  verbs: [get, list]
  resources:
    - runtimeclasses
- apiGroups: ["admissionregistration.k8s.io"]
  verbs: [get, list]
  resources:
    - mutatingwebhookconfigurations
    - validatingwebhookconfigurations
- apiGroups: ["autoscaling"]
  verbs: [get, list]
  resources:
    - horizontalpodautoscalers
- apiGroups: ["policy"]
  verbs: [get, list]
  resources:
    - poddisruptionbudgets
- apiGroups: ["rbac.authorization.k8s.io"]
  verbs: [get, list]
  resources:
    - clusterrolebindings
    - clusterroles
    - rolebindings
    - roles
