"""Prints a topic's records as JSON with Confluent's client: decode.py BOOTSTRAP REGISTRY TOPIC COUNT SCHEMA-FILE"""
import json
import pathlib
import subprocess
import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition
from confluent_kafka import schema_registry as sr
from confluent_kafka.serialization import MessageField, SerializationContext

bootstrap, url, topic, count, file = sys.argv[1:]
settings = {"subject.name.strategy": sr.topic_subject_name_strategy}
if file.endswith(".proto"):
    from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer
    from google.protobuf.json_format import MessageToJson

    folder = pathlib.Path(file).parent
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{folder}", f"--python_out={folder}", file], check=True)
    sys.path.append(str(folder))
    from order_pb2 import Order

    deserialize = ProtobufDeserializer(Order, settings)
    to_json = lambda order: MessageToJson(order, indent=None)
else:
    from confluent_kafka.schema_registry.avro import AvroDeserializer

    deserialize = AvroDeserializer(sr.SchemaRegistryClient({"url": url}), conf=settings)
    to_json = json.JSONEncoder(default=str).encode

consumer = Consumer({"bootstrap.servers": bootstrap, "group.id": topic, "enable.auto.commit": False})
partitions = consumer.list_topics(topic).topics[topic].partitions
consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in partitions])
context = SerializationContext(topic, MessageField.VALUE)
left = int(count)
while left > 0:
    for record in consumer.consume(min(left, 1000), 1):
        sys.stdout.write(to_json(deserialize(record.value(), context)) + "\n")
        left -= 1
