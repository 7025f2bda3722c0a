//go:build kafka

package kafka_test

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func TestConsoleProducerMatchesJava(t *testing.T) {
	t.Parallel()
	for i, c := range []struct{ flags, input string }{
		{"--compression-codec", "plain\r\n\n é \tü\nlast"},
		{"--sync --reader-property parse.key=true --reader-property key.separator=:: --reader-property null.marker=NULL",
			"a::1::2\nNULL::\n::NULL\nb::\n"},
		{"--reader-property parse.key=true --reader-property parse.headers=true --reader-property ignore.error=true " +
			"--reader-property null.marker=- --request-required-acks 1",
			"a:1,a:,b,c:-,\tk\tv\n-\tk\tv\nh:1\tv\nbare\n\tk\tv\n"},
	} {
		stored := func(run func(*testing.T, string) *process, topic string) string {
			createTopic(t, admin.NewTopic{Name: topic})
			out := run(t, c.flags+" --topic "+topic).input(c.input).output()
			for _, record := range kafkatest.ReadLog(t, cluster.Addresses, topic) {
				out += fmt.Sprintf("%#v %#v %#v\n", record.Key, record.Value, record.Headers)
			}
			return out
		}
		got := stored(producer.kgo, fmt.Sprint("linesKGO", i))
		want := stored(producer.java, fmt.Sprint("linesJVM", i))
		if got != want || got == "" {
			t.Errorf("%s: kgo stores\n%s\nand Java\n%s", c.flags, got, want)
		}
	}
}

func TestConsoleConsumerMatchesJava(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "shown", Configs: map[string]string{"message.timestamp.type": "LogAppendTime"}})
	producer.kgo(t, "--topic shown --input json").input(`
		{"key_base64":"QUvHFQ==","value_base64":"QhBnkAAAAAA=",` +
		`"headers":[{"key":"h","value_base64":"/1xh"},{"key":"h","value":"é"}]}
		{"key_base64":"/////g==","value_base64":"P0AAAAAAAAA="}
		{"key":null,"value":null,"headers":[{"key":"n","value":null}]}`).output()

	const p, class = " --formatter-property ", "org.apache.kafka.common.serialization."
	all := p + "print.key=true" + p + "print.headers=true" + p + "print.timestamp=true" + p + "print.offset=true" + p +
		"print.partition=true" + p + "print.epoch=true" + p + "print.delivery=true"
	for _, flags := range []string{
		"--topic shown --from-beginning --max-messages 3" + all,
		"--include sho.n --from-beginning --max-messages 3 --enable-systest-events" + p + "print.key=true" + p +
			"print.value=false" + p + "line.separator=;" + p + "null.literal=~",
		"--topic shown --partition 0 --offset 0 --max-messages 2 --key-deserializer " + class +
			"FloatDeserializer --value-deserializer " + class + "DoubleDeserializer" +
			all + p + "headers.deserializer=" + class + "BytesDeserializer" + p + "key.separator=|" + p + "headers.separator=+",
		"--topic shown --group shown{} --from-beginning --max-messages 2 --key-deserializer " + class +
			"IntegerDeserializer --value-deserializer " + class + "LongDeserializer" +
			all + p + "headers.deserializer=" + class + "StringDeserializer",
		"--topic shown --partition 0 --timeout-ms 3000",
	} {
		java, kgo := consumer.same(t, flags)
		count := regexp.MustCompile(`Processed a total of \d+ messages\n`)
		if count.FindString(java.stderr.String()) != count.FindString(kgo.stderr.String()) {
			t.Errorf("%s: Java says %q, and kgo %q", flags, &java.stderr, &kgo.stderr)
		}
	}
	groups.same(t, "--describe --group shown{}")
}

func TestTheOffsetsFormatterMatchesJava(t *testing.T) {
	createTopic(t, admin.NewTopic{Name: "formatted"})
	groups.kgo(t, "--reset-offsets --group formatted --topic formatted --to-latest --execute").output()
	groups.kgo(t, "--delete --group formatted").output()
	ours := func(text string) string {
		commit := regexp.MustCompile(`\{"key":\{"type":1,"data":\{"group":"formatted".*?(null|\}\})\}`)
		return strings.Join(commit.FindAllString(text, -1), "\n")
	}
	var kgo *process
	var line, got string
	partition := 0 // Only within one do the first records stay the same while other groups commit.
	kafkatest.Eventually(t, "the commit and its deletion are there", func() bool {
		partition = (partition + 1) % 3
		line = fmt.Sprint("--topic __consumer_offsets --partition ", partition,
			" --offset earliest --formatter org.apache.kafka.tools.consumer.OffsetsMessageFormatter ")
		kgo = consumer.kgo(t, line+"--until-end")
		got = ours(kgo.output())
		return strings.Count(got, "\n") == 1
	})
	processed := regexp.MustCompile(`\d+`).FindString(kgo.stderr.String())
	want := ours(consumer.java(t, line+"--max-messages "+processed).output())
	if got != want {
		t.Errorf("kgo prints\n%s\nand Java\n%s", got, want)
	}
}

func TestPerfConsumerMatchesJava(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "timed", Partitions: 3})
	kafkatest.Fill(t, cluster.Addresses, "timed", 3, 1000)
	perfConsumer.same(t, "--topic timed --num-records 3000 --timeout 60000 --date-format yyyy", func(text string) string {
		row := regexp.MustCompile(`(?m)^(\d+, \d+, \d+\.\d{4}), \d+\.\d{4}, (\d+), \d+\.\d{4}, ` +
			`\d+, \d+, \d+\.\d{4}, \d+\.\d{4}$`)
		return row.ReplaceAllString(text, "$1, $2")
	})
}

func TestAnInterruptedProducerFlushesAndCountsTruly(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "interrupted"})
	run := producer.kgo(t, "--topic interrupted --timeout 100000 --command-property batch.size=1000000 --output json")
	input, err := run.StdinPipe()
	kafkatest.Must(t, err)
	run.start()
	_, err = io.WriteString(input, strings.Repeat("line\n", 200_000)) // It returns once most has been read.
	kafkatest.Must(t, err)
	code := run.signal(syscall.SIGINT)
	stored := len(kafkatest.ReadLog(t, cluster.Addresses, "interrupted"))
	counted := strings.Contains(run.stdout.String(), fmt.Sprintf(`"acknowledged_records": %d,`, stored))
	placed := strings.Contains(run.stderr.String(), fmt.Sprint("up to line ", stored))
	if code != 1 || stored == 0 || !counted || !placed {
		t.Errorf("exit code %d with %d records stored: %s%s", code, stored, &run.stdout, &run.stderr)
	}
}

// The consumer's output is a pipe that is read only in part.
func TestNoCommitPassesTheOutput(t *testing.T) {
	t.Parallel()
	const records = 200_000
	createTopic(t, admin.NewTopic{Name: "piped"})
	kafkatest.Fill(t, cluster.Addresses, "piped", 1, records)
	for name, end := range map[string]func(*process, io.Closer) (code, want int){
		"closed":      func(p *process, pipe io.Closer) (int, int) { _ = pipe.Close(); return p.exit(), 0 },
		"killed":      func(p *process, _ io.Closer) (int, int) { return p.signal(syscall.SIGKILL), -1 },
		"interrupted": func(p *process, _ io.Closer) (int, int) { return p.signal(syscall.SIGINT), 1 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := consumer.kgo(t,
				"--topic piped --from-beginning --command-property auto.commit.interval.ms=0 --group piped-"+name)
			pipe := run.piped()
			lines := bufio.NewScanner(pipe)
			read := int64(0)
			a := kafkatest.Admin(t, cluster.Addresses)
			committed := func() (offset int64) {
				for _, p := range a.DescribeProgress(t.Context(), "piped-"+name)[0].Partitions {
					offset = p.Committed.Offset
				}
				return offset
			}
			for committed() <= 0 && read < records/2 {
				for goal := read + 500; read < goal && lines.Scan(); {
					read++
				}
			}
			awaitBlocked(t, run)
			if code, want := end(run, pipe); code != want {
				t.Errorf("exit code %d: %s", code, &run.stderr)
			}
			for lines.Scan() {
				read++
			}
			const inThePipe = 64 << 10 / len("12345\n")
			if name == "closed" {
				read += int64(inThePipe + 1000)
			}
			if at := committed(); at > read || at <= 0 {
				t.Errorf("%d records were written, and %d committed", read, at)
			}
		})
	}
}

func TestABlockedConsumerStaysInItsGroupAndAPausedOneIsPutOut(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "paused"})
	kafkatest.Fill(t, cluster.Addresses, "paused", 1, 100_000)
	line := "--topic paused --from-beginning --command-property session.timeout.ms=6000 " +
		"--command-property heartbeat.interval.ms=200 --group "
	blocked := consumer.kgo(t, line+"blocked")
	paused := consumer.kgo(t, line+"paused --command-property auto.commit.interval.ms=100")
	blocked.piped()
	paused.start()
	awaitBlocked(t, blocked)
	awaitGroup(t, "paused", 1, 1)

	kafkatest.Must(t, paused.Process.Signal(syscall.SIGSTOP))
	groups.kgo(t, "--describe --group paused --assert members==0 --wait 1m").output()
	groups.kgo(t, "--describe --group blocked --assert members==1").output()
	kafkatest.Fill(t, cluster.Addresses, "paused", 1, 10)
	consumer.kgo(t, line+"paused --max-messages 4").output()
	kafkatest.Must(t, paused.Process.Signal(syscall.SIGCONT))
	awaitGroup(t, "paused", 1, 1)
	code := paused.signal(syscall.SIGINT)
	if code != 0 || !strings.HasSuffix(paused.stdout.String(), "\n99999\n4\n5\n6\n7\n8\n9\n") {
		t.Errorf("exit code %d, %s", code, &paused.stderr)
	}
	groups.kgo(t, "--describe --group paused --assert members==0 --assert lag==0").output()
}
