"""Writes or reads the records of the .jsonl files beside it with Confluent's client, from values of its own.

usage: judge.py write|write-guid|read avsc|proto|json BOOTSTRAP REGISTRY TOPIC
"""
import datetime as dt
import decimal
import importlib
import pathlib
import site
import subprocess
import sys
import tempfile
import uuid

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka import schema_registry as sr
from confluent_kafka.serialization import MessageField, SerializationContext

action, kind, bootstrap, url, topic = sys.argv[1:]
here = pathlib.Path(__file__).parent
registry = sr.SchemaRegistryClient({"url": url})
settings = {"subject.name.strategy": sr.topic_subject_name_strategy}
writing = dict(settings)
if action == "write-guid":
    writing["schema.id.serializer"] = sr.header_schema_id_serializer


def referring(schema_type, name, file):
    subject = topic + "-address"
    registry.register_schema(subject, sr.Schema((here / file).read_text(), schema_type))
    return sr.Schema((here / f"order.{kind}").read_text(), schema_type, [sr.SchemaReference(name, subject, 1)])


def avsc():
    from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer

    one = uuid.UUID("123e4567-e89b-12d3-a456-426614174000")
    local = dt.datetime(2026, 3, 1, 9, 30, 0, 123000)
    # fastavro has no Python type for big-decimal, a fixed uuid and nanoseconds.
    values = [{
        "id": 2**63 - 1, "to": {"city": 'Tromsø "😀"'}, "state": "PAID", "raw": b"\x00\xffa",
        "notes": {"a": None, "b": True, "c": -7, "d": 2.0, "e": "x"},
        "parts": [{"weight": 0.5, "inner": {"weight": -1.25, "inner": None}}],
        "price": decimal.Decimal("-12345678901234567890.1200"), "tax": decimal.Decimal("-0.05"),
        "big": b"\x04\x00\x96\x04", "uuid": one, "uuid16": one.bytes, "span": dt.timedelta(2, milliseconds=3),
        "day": dt.date(1969, 12, 31), "time3": dt.time(23, 59, 59, 999000), "time6": dt.time(0, 0, 0, 1),
        "at3": local.replace(tzinfo=dt.timezone.utc), "at6": dt.datetime(1960, 1, 1, 0, 0, 0, 1, dt.timezone.utc),
        "at9": 10**9 + 1, "local3": local, "local6": local.replace(microsecond=123456), "local9": -1,
    }]
    serializer = lambda: AvroSerializer(registry, referring("AVRO", "judge.Address", "Address.avsc"), conf=writing)
    return values, serializer, lambda: AvroDeserializer(registry, conf=settings)


def proto():
    from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer

    with tempfile.TemporaryDirectory() as generated:
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{here}", f"-I{site.getsitepackages()[0]}",
                        f"--python_out={generated}", "address.proto", "order.proto"], check=True)
        sys.path.append(generated)
        order = importlib.import_module("order_pb2").Shop.Order
        address = importlib.import_module("address_pb2").Address
    full = order(
        id=2**64 - 1, to={"city": 'Tromsø "😀"'}, state="PAID", raw=b"\x00\xffa", counts={"a": -1},
        parts={-7: {"weight": 0.5, "inner": {"weight": -1.25}}}, sizes=[0.1, 2], gift=False, limit={"value": 0},
        cash={"currency_code": "NOK", "units": 12, "nanos": 500000000}, changed={"paths": ["to.city", "gift_wrap"]})
    full.at.FromDatetime(dt.datetime(2026, 3, 1, 9, 30, 0, 123000))
    full.wait.FromMilliseconds(-1500)
    full.extra.update({"a": [None, True, 1.5, "x", {}]})
    full.origin.Pack(address(city="Oslo"))
    values = [full, order(card=""), order()]
    return values, lambda: ProtobufSerializer(order, registry, writing), lambda: ProtobufDeserializer(order, settings)


def json():
    from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer

    values = [{"id": 2**63 - 1, "to": {"city": "Oslo"}, "parts": [{"weight": 0.5, "inner": {"weight": -1.25}}]},
              {"id": 0}]
    serializer = lambda: JSONSerializer(referring("JSON", "address.json", "address.json"), registry, conf=writing)
    return values, serializer, lambda: JSONDeserializer(None, schema_registry_client=registry, conf=settings)


def write(values, serialize):
    producer = Producer({"bootstrap.servers": bootstrap})
    for value in values:
        context = SerializationContext(topic, MessageField.VALUE, [])
        data = serialize(value, context)
        producer.produce(topic, data, headers=context.headers)
    assert producer.flush(120) == 0


def read(values, deserialize):
    """Prints how many records it has compared. The topic has the values several times over."""
    consumer = Consumer({"bootstrap.servers": bootstrap, "group.id": topic, "enable.auto.commit": False})
    _, count = consumer.get_watermark_offsets(TopicPartition(topic, 0), 120)
    consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
    for i in range(count):
        record = consumer.poll(120)
        got = deserialize(record.value(), SerializationContext(topic, MessageField.VALUE, record.headers()))
        assert got == values[i % len(values)], f"record {i} is {got}, not {values[i % len(values)]}"
    print(count)


values, serializer, deserializer = {"avsc": avsc, "proto": proto, "json": json}[kind]()
if action == "read":
    read(values, deserializer())
else:
    write(values, serializer())
