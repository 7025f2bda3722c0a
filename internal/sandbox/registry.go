package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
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
	body    []byte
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
		p := proposal{subject: request.PathValue("subject"), client: client}
		if err := p.read(request); err != nil {
			refuse(w, sr.ErrInvalidSchema, fmt.Errorf("invalid schema: %w", err))
			return
		}
		handle(w, request, p)
	}
}

func (p *proposal) read(request *http.Request) (err error) {
	p.body, err = io.ReadAll(http.MaxBytesReader(nil, request.Body, 1<<20))
	if err != nil {
		return err
	}
	var schema sr.Schema
	if err := json.Unmarshal(p.body, &schema); err != nil {
		return err
	}
	p.source, err = p.client.Resolve(request.Context(), schema)
	if err != nil {
		return err
	}
	return p.source.Check()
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
		r.store(w, request, p)
	}
}

// store answers with the whole version, as Confluent's registry does. srfake would leave out the GUID.
func (r *Registry) store(w http.ResponseWriter, request *http.Request, p proposal) {
	request.Body = io.NopCloser(bytes.NewReader(p.body))
	stored := httptest.NewRecorder()
	r.fake.ServeHTTP(stored, request)
	if stored.Code != http.StatusOK {
		reply(w, stored.Code, json.RawMessage(stored.Body.Bytes()))
		return
	}
	lookup := "/subjects/" + url.PathEscape(p.subject) + "?" + request.URL.RawQuery
	r.fake.ServeHTTP(w, httptest.NewRequest(http.MethodPost, lookup, bytes.NewReader(p.body)))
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
