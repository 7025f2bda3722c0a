//go:build kafka

package kafka_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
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

// No pod runs: the arguments that the API server stored are run as local processes.
func TestAJobIsAcceptedAndItsWorkersAddUp(t *testing.T) {
	if testing.Short() {
		t.Skip("needs kube-apiserver and etcd")
	}
	post := startKubernetes(t)
	kafkatest.Eventually(t, "the API server works", func() bool {
		_, err := post("/api/v1/namespaces", "{apiVersion: v1, kind: Namespace, metadata: {name: load, labels: "+
			"{pod-security.kubernetes.io/warn: restricted}}}")
		return err == nil
	})
	createTopic(t, admin.NewTopic{Name: "fleet", Partitions: 3, ReplicationFactor: 3})
	manifest := tool{"", "perf kubernetes"}.kgo(t,
		"--image kgo --workers 3 --name fleet --namespace load --secret kafka --start-in 3s -- "+
			"e2e --topic fleet --record-size 100 --throughput 3000 --duration 8s --verify").output()
	stored, err := post("/apis/batch/v1/namespaces/load/jobs", manifest)
	kafkatest.Must(t, err)

	var job struct {
		Spec struct {
			Completions int
			Template    struct {
				Spec struct{ Containers []struct{ Args []string } }
			}
		}
	}
	kafkatest.Must(t, json.Unmarshal(stored, &job))
	var workers []*process
	for index := range job.Spec.Completions {
		inPod := strings.NewReplacer("$(SHARD)", fmt.Sprint(index), "/etc/kgo/client.properties", saved(t, "acks=all"))
		workers = append(workers, newProcess(t, cluster.Kgo,
			inPod.Replace(strings.Join(job.Spec.Template.Spec.Containers[0].Args, " "))))
		workers[index].start()
	}
	path := filepath.Join(t.TempDir(), "all")
	merge := tool{"", "perf merge"}.kgo(t, "--results-topic kgo-perf-results --run fleet --wait 2m --save "+path)
	merge.start()
	for _, worker := range append(workers, merge) {
		worker.output()
	}
	result := savedResult(t, path)
	timed := result.Total.Latency[result.Total.Latency.Leading()].Count()
	if timed != 24_000 || result.Delivery.Received != timed ||
		len(kafkatest.ReadLog(t, cluster.Addresses, "fleet")) != 24_000 {
		t.Errorf("%d records were timed, with %+v", timed, result.Delivery)
	}
}
