import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;

/** Prints the count and p99 of the untagged histograms in a log. */
public class ReadLog {
    public static void main(String[] args) throws Exception {
        HistogramLogReader reader = new HistogramLogReader(args[0]);
        Histogram all = new Histogram(3);
        while (reader.nextIntervalHistogram() instanceof Histogram interval) {
            if (interval.getTag() == null) all.add(interval);
        }
        System.out.println(all.getTotalCount() + " " + all.getValueAtPercentile(99));
    }
}
