package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/kgo-cli/kgo/internal/schema/codec"
	"github.com/kgo-cli/kgo/internal/schema/registry"
)

// Registry is a schema registry on loopback.
//
// srfake keeps the subjects. It takes any text for a schema and calls everything compatible, so those requests are
// checked here first.
type Registry struct {
	URL string

	fake    http.Handler
	server  *http.Server
	serving sync.WaitGroup
	mu      sync.Mutex // held from the check of a schema until it is stored
}

// StartRegistry listens on a port, or on any that is free for 0.
func StartRegistry(port int) (*Registry, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("starting the sandbox's schema registry: %w", err)
	}
	r := &Registry{URL: "http://" + listener.Addr().String(), fake: srfake.NewRegistry().Handler()}
	routes := http.NewServeMux()
	routes.Handle("/", r.fake)
	routes.Handle("POST /subjects/{subject}/versions", r.withSchema(r.register))
	routes.Handle("POST /compatibility/subjects/{subject}/versions", r.withSchema(r.check))
	routes.Handle("POST /compatibility/subjects/{subject}/versions/{version}", r.withSchema(r.check))
	routes.HandleFunc("POST /contexts/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, sr.ErrOperationNotPermitted, errors.New("the sandbox takes a context only as part of a subject"))
	})
	r.server = &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	r.serving.Go(func() { _ = r.server.Serve(listener) })
	return r, nil
}

// Close may be called more than once.
func (r *Registry) Close() {
	_ = r.server.Close()
	r.serving.Wait()
}

// proposal is a valid schema for a subject, with a client to read the subject's earlier ones.
type proposal struct {
	subject string
	source  *codec.Source
	client  *registry.Client
}

func (r *Registry) withSchema(handle func(http.ResponseWriter, *http.Request, proposal)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		client, err := registry.New(registry.Config{URLs: []string{r.URL}})
		if err != nil {
			refuse(w, sr.ErrOperationNotPermitted, err)
			return
		}
		defer client.Close()
		source, err := readSchema(request, client)
		if err != nil {
			refuse(w, sr.ErrInvalidSchema, fmt.Errorf("invalid schema: %w", err))
			return
		}
		handle(w, request, proposal{subject: request.PathValue("subject"), source: source, client: client})
	}
}

// readSchema leaves the request's body to be read again.
func readSchema(request *http.Request, client *registry.Client) (*codec.Source, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, request.Body, 1<<20))
	if err != nil {
		return nil, err
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	var schema sr.Schema
	if err := json.Unmarshal(body, &schema); err != nil {
		return nil, err
	}
	source, err := client.Resolve(request.Context(), schema)
	if err != nil {
		return nil, err
	}
	return source, source.Check()
}

func (r *Registry) register(w http.ResponseWriter, request *http.Request, p proposal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var reasons []string
	_, err := p.client.Lookup(request.Context(), p.subject, p.source)
	if errors.Is(err, registry.ErrNotFound) {
		reasons, err = p.conflicts(request.Context(), "")
	}
	switch {
	case err != nil:
		refuse(w, sr.ErrOperationNotPermitted, err)
	case len(reasons) > 0:
		refuse(w, sr.ErrIncompatibleSchema, errors.New(strings.Join(reasons, "; ")))
	default:
		r.fake.ServeHTTP(w, request)
	}
}

func (r *Registry) check(w http.ResponseWriter, request *http.Request, p proposal) {
	switch reasons, err := p.conflicts(request.Context(), request.PathValue("version")); {
	case errors.Is(err, registry.ErrNotFound):
		refuse(w, sr.ErrVersionNotFound, errors.New("the subject has no such version"))
	case err != nil:
		refuse(w, sr.ErrOperationNotPermitted, err)
	default:
		reply(w, http.StatusOK, sr.CheckCompatibilityResult{Is: len(reasons) == 0, Messages: reasons})
	}
}

// conflicts compares with a version, or with those that the subject's level demands if that is empty.
func (p proposal) conflicts(ctx context.Context, version string) (reasons []string, err error) {
	level, err := p.client.Level(ctx, p.subject)
	if err != nil {
		return nil, err
	}
	versions, err := p.versions(ctx, version, level)
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		earlier, err := p.client.Version(ctx, p.subject, version)
		if err != nil {
			return nil, err
		}
		found, err := conflictsAt(level, earlier, p.source)
		if err != nil {
			return nil, err
		}
		reasons = append(reasons, found...)
	}
	return reasons, nil
}

func (p proposal) versions(ctx context.Context, version, level string) ([]int, error) {
	if version == "latest" {
		return []int{registry.Latest}, nil
	}
	if version != "" {
		number, err := strconv.Atoi(version)
		return []int{number}, err
	}
	all, err := p.client.Versions(ctx, p.subject, false)
	switch {
	case errors.Is(err, registry.ErrNotFound):
		return nil, nil
	case strings.HasSuffix(level, "_TRANSITIVE"):
		return all, err
	}
	return []int{registry.Latest}, err
}

func conflictsAt(level string, earlier registry.Stored, source *codec.Source) (reasons []string, err error) {
	switch {
	case level == "NONE" || earlier.Text == source.Text && slices.Equal(earlier.References, source.References):
		return nil, nil
	case earlier.Format != source.Format:
		return []string{fmt.Sprintf("version %d is %s, not %s", earlier.Version, earlier.Format, source.Format)}, nil
	case source.Format != codec.Avro:
		return nil, errors.New("the sandbox can tell the compatibility of Avro schemas only; set the level to NONE")
	}
	older, err := earlier.Compile()
	if err != nil {
		return nil, err
	}
	newer, err := source.Compile()
	if err != nil {
		return nil, err
	}
	if err := newer.Avro.CanRead(older.Avro); err != nil && !strings.HasPrefix(level, "FORWARD") {
		reasons = append(reasons, fmt.Sprintf("it cannot read the records of version %d: %v", earlier.Version, err))
	}
	if err := older.Avro.CanRead(newer.Avro); err != nil && !strings.HasPrefix(level, "BACKWARD") {
		reasons = append(reasons, fmt.Sprintf("version %d cannot read its records: %v", earlier.Version, err))
	}
	return reasons, nil
}

// refuse takes the status from the first three digits of the code.
func refuse(w http.ResponseWriter, code *sr.Error, cause error) {
	status, _ := strconv.Atoi(strconv.Itoa(code.Code)[:3])
	reply(w, status, sr.ResponseError{ErrorCode: code.Code, Message: cause.Error()})
}

func reply[T any](w http.ResponseWriter, status int, document T) {
	w.Header().Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(document) // It fails only if the client has gone.
}
