//go:build kafka

package kafka_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/perf"
)

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}

func serve(t *testing.T, line string) {
	t.Helper()
	words := strings.Fields(line)
	server := exec.CommandContext(t.Context(), words[0], words[1:]...)
	kafkatest.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
}

// startKubernetes runs an API server without nodes, and returns the way to post YAML to it. Unknown fields and
// warnings, such as those of the restricted pod security standard, count as refusals.
func startKubernetes(t *testing.T) (post func(path, yaml string) (reply []byte, err error)) {
	t.Helper()
	dir := t.TempDir()
	etcd := fmt.Sprint("http://127.0.0.1:", freePort(t))
	port := freePort(t)
	key := filepath.Join(dir, "accounts.key")
	kafkatest.Must(t, exec.Command("openssl", "genrsa", "-out", key, "2048").Run())
	serve(t, fmt.Sprintf("etcd --data-dir=%s/etcd --listen-client-urls=%s --advertise-client-urls=%[2]s "+
		"--listen-peer-urls=http://127.0.0.1:%d "+
		"--initial-advertise-peer-urls=http://127.0.0.1:%[3]d --initial-cluster=default=http://127.0.0.1:%[3]d", dir, etcd,
		freePort(t)))
	serve(t, fmt.Sprintf("kube-apiserver --etcd-servers=%s --cert-dir=%s --bind-address=127.0.0.1 "+
		"--advertise-address=127.0.0.1 --endpoint-reconciler-type=none "+
		"--secure-port=%d --token-auth-file=%s --service-account-issuer=test --service-account-key-file=%s "+
		"--service-account-signing-key-file=%[5]s",
		etcd, dir, port, saved(t, "token,test,1,system:masters\n"), key))

	trustAny := &tls.Config{InsecureSkipVerify: true} // Its certificate is self-made.
	web := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: trustAny}}
	return func(path, yaml string) ([]byte, error) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost,
			fmt.Sprintf("https://127.0.0.1:%d%s?fieldValidation=Strict", port, path), strings.NewReader(yaml))
		request.Header = http.Header{"Authorization": {"Bearer token"}, "Content-Type": {"application/yaml"}}
		response, err := web.Do(request)
		if err != nil {
			return nil, err
		}
		defer func() { _ = response.Body.Close() }()
		reply, err := io.ReadAll(response.Body)
		if warning := response.Header.Get("Warning"); response.StatusCode != http.StatusCreated || warning != "" {
			err = fmt.Errorf("%s %s: %s", response.Status, warning, reply)
		}
		return reply, err
	}
}

// fleet is an API server with a namespace. No pod runs: what the server stored is run as local processes.
type fleet struct {
	*testing.T
	post func(path, yaml string) (reply []byte, err error)
}

func TestJobsAreAcceptedAndTheirWorkersAddUp(t *testing.T) {
	if testing.Short() {
		t.Skip("needs kube-apiserver and etcd")
	}
	post := startKubernetes(t)
	kafkatest.Eventually(t, "the API server works", func() bool {
		_, err := post("/api/v1/namespaces", "{apiVersion: v1, kind: Namespace, "+
			"metadata: {name: load, labels: {pod-security.kubernetes.io/warn: restricted}}}")
		return err == nil
	})
	t.Run("e2e", func(t *testing.T) {
		topic := uniqueTopic(t, admin.NewTopic{Name: "fleet", Partitions: 3, ReplicationFactor: 3})
		result := fleet{t, post}.run("e2e --record-size 100 --throughput 3000 --duration 8s --verify --topic " + topic)
		timed := result.Total.Latency[result.Total.Latency.Leading()].Count()
		stored := len(kafkatest.ReadLog(t, cluster.Addresses, topic))
		if timed != 24_000 || result.Delivery.Received != timed || stored != 24_000 {
			t.Errorf("%d records were timed and %d stored, with %+v", timed, stored, result.Delivery)
		}
	})
	t.Run("run", func(t *testing.T) {
		payload := saved(t, "\xff\x00\xfe\x01")
		workload := saved(t, "{topics: 2, partitionsPerTopic: 3, producersPerTopic: 1, producerRate: 3000, messageSize: 4, "+
			"subscriptionsPerTopic: 2, consumerPerSubscription: 1, payloadFile: no/such/folder/file}")
		kafkatest.Must(t, os.Rename(workload, payload+".yaml"))
		result := fleet{t, post}.run("run " + payload + ".yaml --duration 8s --warmup-time 0s")
		if result.ValueBytes() != 4*24_000 || *result.Delivery != (perf.Delivery{Received: 2 * 24_000}) {
			t.Errorf("%d bytes, with %+v", result.ValueBytes(), result.Delivery)
		}
	})
	t.Run("sweep", func(t *testing.T) {
		result := fleet{t, post}.run("sweep --record-size 10 --throughput 300 --duration 2s --warmup-time 0s " +
			"--repeats 1 --vary partitions=1,2 --consumers 1")
		if len(result.Parts) != 2 || result.Parts[1].Total.Latency[perf.PlanToReceipt].Count() != 600 {
			t.Errorf("%+v", result.Parts)
		}
	})
}

// run returns the merged result of three workers.
func (f fleet) run(workload string) *perf.Result {
	name := unique("fleet")
	results := uniqueTopic(f.T, admin.NewTopic{Name: "results"})
	manifest := tool{"", "perf kubernetes"}.kgo(f.T, "--image kgo --workers 3 --namespace load --secret kafka "+
		"--service-account msk --start-in 8s --name "+name+" --results-topic "+results+" -- "+workload).output()
	files := f.TempDir()
	if configMap, job, hasFiles := strings.Cut(manifest, "\n---\n"); hasFiles {
		f.mount(configMap, files)
		manifest = job
	}
	var job struct {
		Spec struct {
			Completions int
			Template    struct {
				Spec struct{ Containers []struct{ Args []string } }
			}
		}
	}
	stored, err := f.post("/apis/batch/v1/namespaces/load/jobs", manifest)
	kafkatest.Must(f, err)
	kafkatest.Must(f, json.Unmarshal(stored, &job))

	path := filepath.Join(f.TempDir(), "all")
	processes := []*process{
		tool{"", "perf merge"}.kgo(f.T, "--results-topic "+results+" --run "+name+" --wait 3m --save "+path),
	}
	line := strings.Join(job.Spec.Template.Spec.Containers[0].Args, " ")
	for index := range job.Spec.Completions {
		inPod := strings.NewReplacer("$(SHARD)", fmt.Sprint(index),
			"/etc/kgo/client.properties", saved(f.T, "acks=all"), "/etc/kgo-workload", files)
		processes = append(processes, newProcess(f.T, cluster.Kgo, inPod.Replace(line)))
	}
	for _, p := range processes {
		p.start()
	}
	for _, p := range slices.Backward(processes) {
		p.output()
	}
	return savedResult(f.T, path)
}

// mount writes the files that the API server stored for a ConfigMap.
func (f fleet) mount(manifest, dir string) {
	var configMap struct {
		Data       map[string]string
		BinaryData map[string][]byte
	}
	stored, err := f.post("/api/v1/namespaces/load/configmaps", manifest)
	kafkatest.Must(f, err)
	kafkatest.Must(f, json.Unmarshal(stored, &configMap))
	for name, text := range configMap.Data {
		kafkatest.Must(f, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for name, content := range configMap.BinaryData {
		kafkatest.Must(f, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
}
