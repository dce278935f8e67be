# An invented EKS cluster with five problems, for `kubefathom demo`.
apiVersion: v1
kind: Namespace
metadata:
  uid: namespace--kube-system
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: kube-system
---
apiVersion: v1
kind: Namespace
metadata:
  uid: namespace--logging
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: logging
---
apiVersion: v1
kind: Namespace
metadata:
  uid: namespace--scaling
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: scaling
---
apiVersion: v1
kind: Namespace
metadata:
  uid: namespace--shop
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: shop
---
apiVersion: v1
kind: Node
metadata:
  uid: node--ip-10-0-1-11
  creationTimestamp: '2026-01-31T12:00:00Z'
  name: ip-10-0-1-11
  labels:
    kubernetes.io/hostname: ip-10-0-1-11
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: eu-west-1a
    eks.amazonaws.com/nodegroup: general
    node.kubernetes.io/instance-type: m5.xlarge
    topology.kubernetes.io/region: eu-west-1
spec:
  providerID: aws:///eu-west-1a/i-0a1b2c3d4e5f60011
status:
  capacity:
    cpu: 3920m
    memory: 15Gi
    pods: '58'
  allocatable:
    cpu: 3920m
    memory: 15Gi
    pods: '58'
  conditions:
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:30:00Z'
  nodeInfo:
    kubeletVersion: v1.32.3-eks-473151a
    architecture: amd64
    osImage: Amazon Linux 2
---
apiVersion: v1
kind: Node
metadata:
  uid: node--ip-10-0-1-12
  creationTimestamp: '2026-01-31T12:00:00Z'
  name: ip-10-0-1-12
  labels:
    kubernetes.io/hostname: ip-10-0-1-12
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: eu-west-1a
    eks.amazonaws.com/nodegroup: general
    node.kubernetes.io/instance-type: m5.xlarge
    topology.kubernetes.io/region: eu-west-1
spec:
  providerID: aws:///eu-west-1a/i-0a1b2c3d4e5f60012
status:
  capacity:
    cpu: 3920m
    memory: 15Gi
    pods: '58'
  allocatable:
    cpu: 3920m
    memory: 15Gi
    pods: '58'
  conditions:
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:30:00Z'
  nodeInfo:
    kubeletVersion: v1.32.3-eks-473151a
    architecture: amd64
    osImage: Amazon Linux 2
---
apiVersion: v1
kind: Node
metadata:
  uid: node--ip-10-0-1-13
  creationTimestamp: '2026-03-02T11:10:00Z'
  name: ip-10-0-1-13
  labels:
    kubernetes.io/hostname: ip-10-0-1-13
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: eu-west-1a
    eks.amazonaws.com/nodegroup: general
    node.kubernetes.io/instance-type: m5.xlarge
    topology.kubernetes.io/region: eu-west-1
spec:
  providerID: aws:///eu-west-1a/i-0a1b2c3d4e5f60013
status:
  capacity:
    cpu: 3920m
    memory: 15Gi
    pods: '58'
  allocatable:
    cpu: 3920m
    memory: 15Gi
    pods: '58'
  conditions:
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:30:00Z'
  nodeInfo:
    kubeletVersion: v1.32.3-eks-473151a
    architecture: amd64
    osImage: Amazon Linux 2
---
apiVersion: v1
kind: Node
metadata:
  uid: node--fargate-ip-10-0-9-21
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: fargate-ip-10-0-9-21
  labels:
    kubernetes.io/hostname: fargate-ip-10-0-9-21
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: eu-west-1a
    eks.amazonaws.com/compute-type: fargate
spec:
  taints:
  - key: eks.amazonaws.com/compute-type
    value: fargate
    effect: NoSchedule
status:
  capacity:
    cpu: '2'
    memory: 4Gi
    pods: '1'
  allocatable:
    cpu: '2'
    memory: 4Gi
    pods: '1'
  conditions:
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:30:00Z'
  nodeInfo:
    kubeletVersion: v1.32.3-eks-473151a
    architecture: amd64
---
apiVersion: v1
kind: ServiceAccount
metadata:
  uid: serviceaccount-kube-system-default
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: default
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  uid: serviceaccount-logging-default
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: default
  namespace: logging
---
apiVersion: v1
kind: ServiceAccount
metadata:
  uid: serviceaccount-scaling-default
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: default
  namespace: scaling
---
apiVersion: v1
kind: ServiceAccount
metadata:
  uid: serviceaccount-shop-default
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: default
  namespace: shop
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  uid: daemonset-logging-fluentd
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: fluentd
  namespace: logging
spec:
  template:
    metadata:
      labels:
        app: fluentd
    spec:
      containers:
      - name: fluentd
        image: fluent/fluentd-kubernetes-daemonset:v1.17-debian-cloudwatch-1
        volumeMounts:
        - name: varlog
          mountPath: /var/log
      nodeSelector:
        eks.amazonaws.com/compute-type: fargate
      volumes:
      - name: varlog
        hostPath:
          path: /var/log
  selector:
    matchLabels:
      app: fluentd
status:
  desiredNumberScheduled: 0
  currentNumberScheduled: 0
  numberReady: 0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  uid: deployment-shop-checkout
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: checkout
  namespace: shop
spec:
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
      - name: app
        image: registry.example.com/checkout:3.1
        resources:
          requests:
            cpu: 500m
            memory: 1Gi
  selector:
    matchLabels:
      app: checkout
  replicas: 1
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  uid: replicaset-shop-checkout-5d9c7b6f44
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: checkout-5d9c7b6f44
  namespace: shop
  labels:
    app: checkout
    pod-template-hash: 5d9c7b6f44
  annotations:
    deployment.kubernetes.io/revision: '1'
  ownerReferences:
  - apiVersion: apps/v1
    kind: Deployment
    name: checkout
    uid: deployment-shop-checkout
    controller: true
spec:
  replicas: 1
  selector:
    matchLabels:
      app: checkout
      pod-template-hash: 5d9c7b6f44
  template:
    metadata:
      labels:
        app: checkout
        pod-template-hash: 5d9c7b6f44
    spec:
      containers:
      - name: app
        image: registry.example.com/checkout:3.1
        resources:
          requests:
            cpu: 500m
            memory: 1Gi
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-checkout-5d9c7b6f44-x0000
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: checkout-5d9c7b6f44-x0000
  namespace: shop
  labels:
    app: checkout
    pod-template-hash: 5d9c7b6f44
    eks.amazonaws.com/fargate-profile: checkout
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: checkout-5d9c7b6f44
    uid: replicaset-shop-checkout-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/checkout:3.1
    resources:
      requests:
        cpu: 500m
        memory: 1Gi
  nodeName: fargate-ip-10-0-9-21
  schedulerName: fargate-scheduler
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  uid: deployment-scaling-spot-autoscaler
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: spot-autoscaler
  namespace: scaling
spec:
  template:
    metadata:
      labels:
        app: spot-autoscaler
    spec:
      containers:
      - name: cluster-autoscaler
        image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.7
        resources:
          requests:
            cpu: 100m
            memory: 300Mi
        env:
        - name: AWS_REGION
          value: eu-west-1
        command:
        - ./cluster-autoscaler
        - --cloud-provider=aws
        - --nodes=1:6:spot
        volumeMounts:
        - name: ssl-certs
          mountPath: /etc/ssl/certs/ca-certificates.crt
          readOnly: true
      volumes:
      - name: ssl-certs
        hostPath:
          path: /etc/ssl/certs/ca-certificates.crt
  selector:
    matchLabels:
      app: spot-autoscaler
  replicas: 1
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 0
  availableReplicas: 0
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  uid: replicaset-scaling-spot-autoscaler-5d9c7b6f44
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: spot-autoscaler-5d9c7b6f44
  namespace: scaling
  labels:
    app: spot-autoscaler
    pod-template-hash: 5d9c7b6f44
  annotations:
    deployment.kubernetes.io/revision: '1'
  ownerReferences:
  - apiVersion: apps/v1
    kind: Deployment
    name: spot-autoscaler
    uid: deployment-scaling-spot-autoscaler
    controller: true
spec:
  replicas: 1
  selector:
    matchLabels:
      app: spot-autoscaler
      pod-template-hash: 5d9c7b6f44
  template:
    metadata:
      labels:
        app: spot-autoscaler
        pod-template-hash: 5d9c7b6f44
    spec:
      containers:
      - name: cluster-autoscaler
        image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.7
        resources:
          requests:
            cpu: 100m
            memory: 300Mi
        env:
        - name: AWS_REGION
          value: eu-west-1
        command:
        - ./cluster-autoscaler
        - --cloud-provider=aws
        - --nodes=1:6:spot
        volumeMounts:
        - name: ssl-certs
          mountPath: /etc/ssl/certs/ca-certificates.crt
          readOnly: true
      volumes:
      - name: ssl-certs
        hostPath:
          path: /etc/ssl/certs/ca-certificates.crt
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 0
  availableReplicas: 0
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-scaling-spot-autoscaler-5d9c7b6f44-x0000
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: spot-autoscaler-5d9c7b6f44-x0000
  namespace: scaling
  labels:
    app: spot-autoscaler
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: spot-autoscaler-5d9c7b6f44
    uid: replicaset-scaling-spot-autoscaler-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: cluster-autoscaler
    image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.7
    resources:
      requests:
        cpu: 100m
        memory: 300Mi
    env:
    - name: AWS_REGION
      value: eu-west-1
    command:
    - ./cluster-autoscaler
    - --cloud-provider=aws
    - --nodes=1:6:spot
    volumeMounts:
    - name: ssl-certs
      mountPath: /etc/ssl/certs/ca-certificates.crt
      readOnly: true
  volumes:
  - name: ssl-certs
    hostPath:
      path: /etc/ssl/certs/ca-certificates.crt
  nodeName: ip-10-0-1-11
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'False'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: cluster-autoscaler
    ready: false
    restartCount: 5
    state:
      waiting:
        reason: CrashLoopBackOff
    lastState:
      terminated:
        reason: StartError
        message: 'failed to create containerd task: OCI runtime create failed: error mounting "/etc/ssl/certs/ca-certificates.crt" to rootfs at "/etc/ssl/certs/ca-certificates.crt": not a directory: Are you trying to mount a directory onto a file (or vice-versa)?'
        startedAt: '2026-03-02T11:58:58Z'
        finishedAt: '2026-03-02T11:59:00Z'
        exitCode: 128
---
apiVersion: apps/v1
kind: Deployment
metadata:
  uid: deployment-kube-system-cluster-autoscaler
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: cluster-autoscaler
  namespace: kube-system
spec:
  template:
    metadata:
      labels:
        app: cluster-autoscaler
    spec:
      containers:
      - name: cluster-autoscaler
        image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.7
        resources:
          requests:
            cpu: 100m
            memory: 300Mi
        env:
        - name: AWS_REGION
          value: eu-west-1
        command:
        - ./cluster-autoscaler
        - --cloud-provider=aws
        - --nodes=1:6:general
  selector:
    matchLabels:
      app: cluster-autoscaler
  replicas: 1
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 0
  availableReplicas: 0
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  uid: replicaset-kube-system-cluster-autoscaler-5d9c7b6f44
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: cluster-autoscaler-5d9c7b6f44
  namespace: kube-system
  labels:
    app: cluster-autoscaler
    pod-template-hash: 5d9c7b6f44
  annotations:
    deployment.kubernetes.io/revision: '1'
  ownerReferences:
  - apiVersion: apps/v1
    kind: Deployment
    name: cluster-autoscaler
    uid: deployment-kube-system-cluster-autoscaler
    controller: true
spec:
  replicas: 1
  selector:
    matchLabels:
      app: cluster-autoscaler
      pod-template-hash: 5d9c7b6f44
  template:
    metadata:
      labels:
        app: cluster-autoscaler
        pod-template-hash: 5d9c7b6f44
    spec:
      containers:
      - name: cluster-autoscaler
        image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.7
        resources:
          requests:
            cpu: 100m
            memory: 300Mi
        env:
        - name: AWS_REGION
          value: eu-west-1
        command:
        - ./cluster-autoscaler
        - --cloud-provider=aws
        - --nodes=1:6:general
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 0
  availableReplicas: 0
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-kube-system-cluster-autoscaler-5d9c7b6f44-x0000
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: cluster-autoscaler-5d9c7b6f44-x0000
  namespace: kube-system
  labels:
    app: cluster-autoscaler
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: cluster-autoscaler-5d9c7b6f44
    uid: replicaset-kube-system-cluster-autoscaler-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: cluster-autoscaler
    image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.7
    resources:
      requests:
        cpu: 100m
        memory: 300Mi
    env:
    - name: AWS_REGION
      value: eu-west-1
    command:
    - ./cluster-autoscaler
    - --cloud-provider=aws
    - --nodes=1:6:general
  nodeName: ip-10-0-1-12
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'False'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: cluster-autoscaler
    ready: false
    restartCount: 5
    state:
      waiting:
        reason: CrashLoopBackOff
    lastState:
      terminated:
        reason: Error
        startedAt: '2026-03-02T11:58:58Z'
        finishedAt: '2026-03-02T11:59:00Z'
        exitCode: 255
---
apiVersion: apps/v1
kind: Deployment
metadata:
  uid: deployment-shop-storefront
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront
  namespace: shop
spec:
  template:
    metadata:
      labels:
        app: storefront
    spec:
      containers:
      - name: app
        image: registry.example.com/storefront:5.0
        resources:
          requests:
            cpu: 600m
            memory: 1Gi
  selector:
    matchLabels:
      app: storefront
  replicas: 8
status:
  replicas: 8
  updatedReplicas: 8
  readyReplicas: 8
  availableReplicas: 8
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  uid: replicaset-shop-storefront-5d9c7b6f44
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront-5d9c7b6f44
  namespace: shop
  labels:
    app: storefront
    pod-template-hash: 5d9c7b6f44
  annotations:
    deployment.kubernetes.io/revision: '1'
  ownerReferences:
  - apiVersion: apps/v1
    kind: Deployment
    name: storefront
    uid: deployment-shop-storefront
    controller: true
spec:
  replicas: 8
  selector:
    matchLabels:
      app: storefront
      pod-template-hash: 5d9c7b6f44
  template:
    metadata:
      labels:
        app: storefront
        pod-template-hash: 5d9c7b6f44
    spec:
      containers:
      - name: app
        image: registry.example.com/storefront:5.0
        resources:
          requests:
            cpu: 600m
            memory: 1Gi
status:
  replicas: 8
  updatedReplicas: 8
  readyReplicas: 8
  availableReplicas: 8
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-storefront-5d9c7b6f44-x0000
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront-5d9c7b6f44-x0000
  namespace: shop
  labels:
    app: storefront
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: storefront-5d9c7b6f44
    uid: replicaset-shop-storefront-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/storefront:5.0
    resources:
      requests:
        cpu: 600m
        memory: 1Gi
  nodeName: ip-10-0-1-11
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-storefront-5d9c7b6f44-x0001
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront-5d9c7b6f44-x0001
  namespace: shop
  labels:
    app: storefront
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: storefront-5d9c7b6f44
    uid: replicaset-shop-storefront-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/storefront:5.0
    resources:
      requests:
        cpu: 600m
        memory: 1Gi
  nodeName: ip-10-0-1-12
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-storefront-5d9c7b6f44-x0002
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront-5d9c7b6f44-x0002
  namespace: shop
  labels:
    app: storefront
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: storefront-5d9c7b6f44
    uid: replicaset-shop-storefront-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/storefront:5.0
    resources:
      requests:
        cpu: 600m
        memory: 1Gi
  nodeName: ip-10-0-1-11
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-storefront-5d9c7b6f44-x0003
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront-5d9c7b6f44-x0003
  namespace: shop
  labels:
    app: storefront
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: storefront-5d9c7b6f44
    uid: replicaset-shop-storefront-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/storefront:5.0
    resources:
      requests:
        cpu: 600m
        memory: 1Gi
  nodeName: ip-10-0-1-12
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-storefront-5d9c7b6f44-x0004
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront-5d9c7b6f44-x0004
  namespace: shop
  labels:
    app: storefront
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: storefront-5d9c7b6f44
    uid: replicaset-shop-storefront-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/storefront:5.0
    resources:
      requests:
        cpu: 600m
        memory: 1Gi
  nodeName: ip-10-0-1-11
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-storefront-5d9c7b6f44-x0005
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront-5d9c7b6f44-x0005
  namespace: shop
  labels:
    app: storefront
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: storefront-5d9c7b6f44
    uid: replicaset-shop-storefront-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/storefront:5.0
    resources:
      requests:
        cpu: 600m
        memory: 1Gi
  nodeName: ip-10-0-1-12
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-storefront-5d9c7b6f44-x0006
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront-5d9c7b6f44-x0006
  namespace: shop
  labels:
    app: storefront
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: storefront-5d9c7b6f44
    uid: replicaset-shop-storefront-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/storefront:5.0
    resources:
      requests:
        cpu: 600m
        memory: 1Gi
  nodeName: ip-10-0-1-11
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-storefront-5d9c7b6f44-x0007
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: storefront-5d9c7b6f44-x0007
  namespace: shop
  labels:
    app: storefront
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: storefront-5d9c7b6f44
    uid: replicaset-shop-storefront-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/storefront:5.0
    resources:
      requests:
        cpu: 600m
        memory: 1Gi
  nodeName: ip-10-0-1-12
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  uid: deployment-shop-uploads
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: uploads
  namespace: shop
spec:
  template:
    metadata:
      labels:
        app: uploads
    spec:
      containers:
      - name: app
        image: registry.example.com/uploads:2.4
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        volumeMounts:
        - name: files
          mountPath: /srv/files
      volumes:
      - name: files
        persistentVolumeClaim:
          claimName: uploads
  selector:
    matchLabels:
      app: uploads
  replicas: 2
status:
  replicas: 2
  updatedReplicas: 2
  readyReplicas: 1
  availableReplicas: 1
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  uid: replicaset-shop-uploads-5d9c7b6f44
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: uploads-5d9c7b6f44
  namespace: shop
  labels:
    app: uploads
    pod-template-hash: 5d9c7b6f44
  annotations:
    deployment.kubernetes.io/revision: '1'
  ownerReferences:
  - apiVersion: apps/v1
    kind: Deployment
    name: uploads
    uid: deployment-shop-uploads
    controller: true
spec:
  replicas: 2
  selector:
    matchLabels:
      app: uploads
      pod-template-hash: 5d9c7b6f44
  template:
    metadata:
      labels:
        app: uploads
        pod-template-hash: 5d9c7b6f44
    spec:
      containers:
      - name: app
        image: registry.example.com/uploads:2.4
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        volumeMounts:
        - name: files
          mountPath: /srv/files
      volumes:
      - name: files
        persistentVolumeClaim:
          claimName: uploads
status:
  replicas: 2
  updatedReplicas: 2
  readyReplicas: 1
  availableReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-uploads-5d9c7b6f44-x0000
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: uploads-5d9c7b6f44-x0000
  namespace: shop
  labels:
    app: uploads
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: uploads-5d9c7b6f44
    uid: replicaset-shop-uploads-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/uploads:2.4
    resources:
      requests:
        cpu: 100m
        memory: 256Mi
    volumeMounts:
    - name: files
      mountPath: /srv/files
  volumes:
  - name: files
    persistentVolumeClaim:
      claimName: uploads
  nodeName: ip-10-0-1-11
status:
  phase: Running
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: '2026-03-02T11:00:00Z'
    lastState: {}
---
apiVersion: v1
kind: Pod
metadata:
  uid: pod-shop-uploads-5d9c7b6f44-x0001
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: uploads-5d9c7b6f44-x0001
  namespace: shop
  labels:
    app: uploads
    pod-template-hash: 5d9c7b6f44
  ownerReferences:
  - apiVersion: apps/v1
    kind: ReplicaSet
    name: uploads-5d9c7b6f44
    uid: replicaset-shop-uploads-5d9c7b6f44
    controller: true
spec:
  containers:
  - name: app
    image: registry.example.com/uploads:2.4
    resources:
      requests:
        cpu: 100m
        memory: 256Mi
    volumeMounts:
    - name: files
      mountPath: /srv/files
  volumes:
  - name: files
    persistentVolumeClaim:
      claimName: uploads
  nodeName: ip-10-0-1-12
status:
  phase: Pending
  startTime: '2026-03-02T11:00:00Z'
  conditions:
  - type: PodScheduled
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Initialized
    status: 'True'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  - type: Ready
    status: 'False'
    lastTransitionTime: '2026-03-02T11:00:00Z'
  containerStatuses:
  - name: app
    ready: false
    restartCount: 0
    state:
      waiting:
        reason: ContainerCreating
    lastState: {}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  uid: persistentvolumeclaim-shop-uploads
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: uploads
  namespace: shop
  annotations:
    pv.kubernetes.io/bind-completed: 'yes'
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 50Gi
  storageClassName: gp3
  volumeName: pvc-7f3a
status:
  phase: Bound
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  uid: storageclass--gp3
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: gp3
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  uid: csidriver--ebs.csi.aws.com
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: ebs.csi.aws.com
spec:
  attachRequired: true
---
apiVersion: v1
kind: PersistentVolume
metadata:
  uid: persistentvolume--pvc-7f3a
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: pvc-7f3a
spec:
  capacity:
    storage: 50Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: gp3
  claimRef:
    namespace: shop
    name: uploads
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: vol-0c1d2e3f4a5b60718
status:
  phase: Bound
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata:
  uid: volumeattachment--csi-7f3a
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: csi-7f3a
spec:
  attacher: ebs.csi.aws.com
  nodeName: ip-10-0-1-11
  source:
    persistentVolumeName: pvc-7f3a
status:
  attached: true
---
apiVersion: v1
kind: Event
metadata:
  uid: event-shop-uploads-5d9c7b6f44-x0001.0
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: uploads-5d9c7b6f44-x0001.0
  namespace: shop
involvedObject:
  kind: Pod
  name: uploads-5d9c7b6f44-x0001
  namespace: shop
type: Warning
reason: FailedAttachVolume
message: Multi-Attach error for volume "pvc-7f3a" Volume is already used by pod(s) uploads-5d9c7b6f44-x0000
count: 5
lastTimestamp: '2026-03-02T11:59:00Z'
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  uid: csinode--ip-10-0-1-11
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: ip-10-0-1-11
spec:
  drivers:
  - name: ebs.csi.aws.com
    nodeID: ip-10-0-1-11
    allocatable:
      count: 26
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  uid: csinode--ip-10-0-1-12
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: ip-10-0-1-12
spec:
  drivers:
  - name: ebs.csi.aws.com
    nodeID: ip-10-0-1-12
    allocatable:
      count: 26
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  uid: csinode--ip-10-0-1-13
  creationTimestamp: '2026-03-02T11:00:00Z'
  name: ip-10-0-1-13
spec:
  drivers:
  - name: ebs.csi.aws.com
    nodeID: ip-10-0-1-13
    allocatable:
      count: 26
---
apiVersion: v1
kind: ConfigMapList
items: []
---
apiVersion: v1
kind: ServiceList
items: []
---
apiVersion: policy/v1
kind: PodDisruptionBudgetList
items: []
---
apiVersion: apps/v1
kind: StatefulSetList
items: []
