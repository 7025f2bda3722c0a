# Every key of version 1 of the format of kgo export, diff and apply.
version: 1
x-a-week: &a-week
  retention.ms: 7d
topics:
  - name: orders
    partitions: 6
    replication_factor: 3
    configs:
      <<: *a-week
      max.message.bytes: 2MiB
      min.insync.replicas: 2
  - name: orders.latest
    partitions: 1
    replication_factor: 1
    configs:
      cleanup.policy: [compact, delete]
      retention.ms: "-1"
  - name: orders.retries
acls:
  - principal: User:billing
    topic: orders
    pattern: prefixed
    allow: [Describe, Read]
    deny: Write
  - principal: User:billing
    group: billing
    host: 10.0.0.7
    allow: [Read]
  - principal: User:CN=shop,O=Example
    transactional_id: "*"
    allow: [Write]
  - principal: User:ops
    cluster: true
    allow: [DescribeConfigs]
  - principal: User:ops
    delegation_token: "*"
    allow: [Describe]
  - principal: User:ops
    user_principal: User:billing
    allow: [CreateTokens]
quotas:
  - user: billing
    limits:
      consumer_byte_rate: 10MB
      request_percentage: 12.5
  - user: <default>
    client_id: backfill
    limits:
      producer_byte_rate: 1048576
  - ip: 10.0.0.7
    limits:
      connection_creation_rate: 20
