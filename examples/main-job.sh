#!/bin/sh
# Creates a topic, loads it at full speed, grows it and describes it, on the cluster at KGO_BOOTSTRAP_SERVER.
set -e
kgo topics --create --topic test02 --partitions 6 --replication-factor 1
kgo perf producer --topic test02 --num-records "${RECORDS:-500000}" \
  --throughput -1 --record-size 1000 --producer-props acks=1
kgo topics --alter --topic test02 --partitions 8
kgo topics --describe --topic test02
