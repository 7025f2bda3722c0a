package produce

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Acks is how many replicas must have a record before the broker answers.
type Acks int8

// The values of acks.
const (
	AcksAll Acks = iota
	AcksLeader
	AcksNone
)

func (a Acks) String() string { return [...]string{AcksAll: "all", AcksLeader: "1", AcksNone: "0"}[a] }

func (a Acks) onWire() int16 { return [...]int16{AcksAll: -1, AcksLeader: 1, AcksNone: 0}[a] }

// Idempotence says whether batches are numbered, so that a retry can neither repeat nor reorder records.
// It needs [AcksAll], retries, and at most five requests in flight.
type Idempotence int8

const (
	// IdempotenceAuto is on unless another setting rules it out.
	IdempotenceAuto Idempotence = iota
	// IdempotenceOn makes such a setting an error.
	IdempotenceOn
	// IdempotenceOff lets a retry store a record twice, or behind later ones.
	IdempotenceOff
)

// rememberedBatches is how many batches of one producer and partition a broker can recognise as retries.
const rememberedBatches = 5

// Config holds a producer's settings. Start from [DefaultConfig] or [ConfigFromProperties].
// Each field has the meaning of the Java producer property named beside it.
type Config struct {
	// Client also holds retries, their backoff and request.timeout.ms.
	Client client.Config

	Acks            Acks          // acks
	Idempotence     Idempotence   // enable.idempotence
	MaxInFlight     int           // max.in.flight.requests.per.connection
	DeliveryTimeout time.Duration // delivery.timeout.ms: from a batch's first record to its outcome

	BatchSize      int           // batch.size, in bytes after compression
	Linger         time.Duration // linger.ms: how long a batch that is not full waits for more
	BufferMemory   int           // buffer.memory: bytes for all records that have no outcome yet
	MaxBlock       time.Duration // max.block.ms: how long Send waits for metadata or memory
	MaxRequestSize int           // max.request.size, which also limits a record

	Compression kafka.Compression // compression.type
	// CompressionLevel is compression.gzip.level, .lz4.level or .zstd.level. 0 is the codec's default.
	CompressionLevel int

	// Partitioner, if set, replaces Java's default: murmur2 for keys, and a batch at a time for null keys.
	Partitioner Partitioner
	// IgnoreKeys (partitioner.ignore.keys) makes the default partitioner treat every key as null.
	IgnoreKeys bool
	// AdaptivePartitioning (partitioner.adaptive.partitioning.enable) sends more null keys to faster partitions.
	AdaptivePartitioning bool

	Interceptors []Interceptor[[]byte, []byte] // interceptor.classes

	// TransactionalID (transactional.id), if set, confines sends to transactions: see [Producer.Begin].
	TransactionalID    string
	TransactionTimeout time.Duration // transaction.timeout.ms
}

// DefaultConfig returns the defaults of the Java producer of Kafka 4, for the given cluster.
func DefaultConfig(bootstrapServers ...string) Config {
	return Config{
		Client:               client.DefaultConfig(bootstrapServers...),
		MaxInFlight:          rememberedBatches,
		DeliveryTimeout:      2 * time.Minute,
		BatchSize:            16 << 10,
		Linger:               5 * time.Millisecond,
		BufferMemory:         32 << 20,
		MaxBlock:             time.Minute,
		MaxRequestSize:       1 << 20,
		AdaptivePartitioning: true,
		TransactionTimeout:   time.Minute,
	}
}

// Idempotent reports whether a producer with these settings numbers its batches.
func (c Config) Idempotent() bool {
	return c.Idempotence != IdempotenceOff && c.obstacleToIdempotence() == ""
}

func (c Config) obstacleToIdempotence() string {
	switch {
	case c.Acks != AcksAll:
		return "acks=all"
	case c.Client.Retries == 0:
		return "retries above 0"
	case c.MaxInFlight > rememberedBatches:
		return "max.in.flight.requests.per.connection of at most 5"
	default:
		return ""
	}
}

func (c Config) validate() error {
	switch obstacle := c.obstacleToIdempotence(); {
	case c.Acks < AcksAll || c.Acks > AcksNone:
		return errors.New("acks must be AcksAll, AcksLeader or AcksNone")
	case c.Idempotence == IdempotenceOn && obstacle != "":
		return fmt.Errorf("enable.idempotence=true needs %s", obstacle)
	case c.TransactionalID != "" && obstacle != "":
		return fmt.Errorf("transactional.id needs %s", obstacle)
	case c.TransactionalID != "" && c.Idempotence == IdempotenceOff:
		return errors.New("transactional.id needs enable.idempotence=true")
	case c.TransactionTimeout.Milliseconds() > math.MaxInt32:
		return fmt.Errorf("transaction.timeout.ms must be at most %d", math.MaxInt32)
	case c.MaxInFlight < 1:
		return errors.New("max.in.flight.requests.per.connection must be 1 or more")
	case c.Linger < 0 || c.DeliveryTimeout <= c.Linger:
		return errors.New("delivery.timeout.ms must be above linger.ms, and that 0 or more")
	case c.MaxRequestSize < 1 || c.MaxRequestSize > math.MaxInt32:
		return fmt.Errorf("max.request.size must be between 1 and %d", math.MaxInt32)
	case c.BatchSize < 0 || c.BufferMemory < 1:
		return errors.New("batch.size must be 0 or more, and buffer.memory 1 or more")
	}
	if err := wire.CheckString("transactional.id", c.TransactionalID); err != nil {
		return err
	}
	return c.validateCompression()
}

func (c Config) validateCompression() error {
	var least, most int
	switch c.Compression {
	case 0, kafka.Snappy:
	case kafka.Gzip:
		least, most = -1, 9
	case kafka.Lz4:
		most = 17
	case kafka.Zstd:
		least, most = -1<<17, 22
	default:
		return fmt.Errorf("compression.type %d is not a codec", c.Compression)
	}
	if c.CompressionLevel < least || c.CompressionLevel > most {
		return fmt.Errorf("the compression level for %v must be between %d and %d", c.Compression, least, most)
	}
	return nil
}
