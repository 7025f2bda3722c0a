apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata:
  name: shop
spec:
  kafka: {}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: order-events
  labels:
    strimzi.io/cluster: shop
spec:
  topicName: Order_Events
  partitions: 3
  replicas: 2
  config:
    retention.ms: 7200000
---
# A template left this document empty.
---
apiVersion: v1
kind: List
items:
  - apiVersion: kafka.strimzi.io/v1
    kind: KafkaTopic
    metadata:
      name: legacy
      annotations:
        strimzi.io/managed: "false"
    spec:
      partitions: 1
    status:
      observedGeneration: 4
  - apiVersion: kafka.strimzi.io/v1beta2
    kind: KafkaUser
    metadata:
      name: shop
      labels:
        strimzi.io/cluster: shop
    spec:
      authentication:
        type: tls
      authorization:
        type: simple
        acls:
          - resource:
              type: topic
              name: Order_
              patternType: prefix
            operations: [Write, Describe]
            host: "*"
          - resource:
              type: cluster
            type: deny
            operation: Alter
      quotas:
        producerByteRate: 1048576
        controllerMutationRate: 0.5
