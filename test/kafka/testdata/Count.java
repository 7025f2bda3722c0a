import java.util.ArrayList;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/**
 * Counts the values of a topic until its input ends. Each argument after the brokers and the folder for state is an
 * application: id,group.protocol,input topic.
 */
public class Count {
    public static void main(String[] args) throws Exception {
        var running = new ArrayList<KafkaStreams>();
        for (int i = 2; i < args.length; i++) {
            String[] words = args[i].split(",");
            var settings = new Properties();
            settings.put("bootstrap.servers", args[0]);
            settings.put("state.dir", args[1]);
            settings.put("application.id", words[0]);
            settings.put("group.protocol", words[1]);
            settings.put("commit.interval.ms", "100");
            settings.put("default.key.serde", Serdes.StringSerde.class);
            settings.put("default.value.serde", Serdes.StringSerde.class);
            if (words[1].equals("classic")) {
                // Its member does not leave when it stops, and is then still there to be forced out.
                settings.put("session.timeout.ms", "600000");
            }
            var builder = new StreamsBuilder();
            builder.<String, String>stream(words[2])
                .groupBy((key, value) -> value)
                .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")));
            var streams = new KafkaStreams(builder.build(), settings);
            streams.start();
            running.add(streams);
        }
        System.in.readAllBytes();
        for (var streams : running) {
            streams.close();
            streams.cleanUp();
        }
    }
}
