package produce

// Interceptor sees every send and every outcome. Interceptors run in the order given, and must be safe
// for concurrent use.
type Interceptor[K, V any] interface {
	// OnSend runs on the caller's goroutine, before serializers and the partitioner, and returns the message
	// to go on with. The key, value and headers are the caller's: replace them, do not write into them.
	OnSend(Message[K, V]) Message[K, V]
	// OnAck runs once for each OnSend, on failure too, before the caller learns the outcome.
	OnAck(Result)
	// Close is called once, when the producer closes, after the last outcome.
	Close()
}
