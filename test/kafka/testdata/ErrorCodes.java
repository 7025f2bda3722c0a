import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;

/** Prints each error code with its name, its exception and whether clients retry it. */
public class ErrorCodes {
    public static void main(String[] args) {
        for (Errors error : Errors.values()) {
            if (error != Errors.NONE) {
                boolean retriable = error.exception() instanceof RetriableException;
                System.out.println(error.code() + " " + error.name() + " " + error.exceptionName() + " " + retriable);
            }
        }
    }
}
