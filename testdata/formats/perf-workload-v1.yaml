version: 1
name: checkout
duration: 1s
warmup-time: 100ms
assert: p99<1m
record-size: 100
command-property: {linger.ms: 1}
loads:
  - name: orders
    topics: 2
    partitions: 3
    replication-factor: 1
    config: {retention.ms: 1h}
    throughput: 400
    producers: 2
    key-distribution: zipf
    record-key-range: 100
    command-property: [compression.type=zstd]
    groups:
      - {name: billing, consumers: 2, command-property: {enable.auto.commit: false}}
      - {name: archive, backlog: 4KB, backlog-leftover: 1}
  - topic: clicks
    throughput: 200
    arrivals: poisson
    consumers: 1
    assert: [max<2m]
