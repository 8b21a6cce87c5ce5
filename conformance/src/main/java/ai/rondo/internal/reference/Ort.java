package ai.rondo.internal.reference;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import java.util.regex.Pattern;

/** Starts onnxruntime, and translates its errors. */
public final class Ort {
  private static final String TELEMETRY_SWITCH = "ORT_DISABLE_TELEMETRY";
  private static final Pattern LACKING =
      Pattern.compile(
          "not a registered function/op|No Op registered|not supported|does not"
              + " support|Unsupported|under development");

  private Ort() {}

  /** Returns the environment, unless loading the library would upload telemetry. */
  public static OrtEnvironment environment() {
    if (!"1".equals(System.getenv(TELEMETRY_SWITCH))) {
      throw new RondoException(
          "onnxruntime uploads telemetry unless "
              + TELEMETRY_SWITCH
              + "=1 is in the environment when the JVM starts; set it and run again");
    }
    try {
      // Errors come back as exceptions, so its log would only repeat them.
      OrtEnvironment environment =
          OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      // On Windows, onnxruntime ignores the variable and heeds only this call.
      environment.setTelemetry(false);
      return environment;
    } catch (OrtException e) {
      throw translate(e);
    } catch (LinkageError e) {
      throw new RondoException("onnxruntime's native library does not load here: " + e, e);
    }
  }

  /** Returns an {@link UnsupportedModelException} for what onnxruntime lacks, or a plain error. */
  public static RondoException translate(OrtException e) {
    String message =
        String.valueOf(e.getMessage()).strip().replaceFirst("^Error code - \\w+ - message: ", "");
    if (message.contains(AbortGuards.MARK) && message.contains("out of data bounds")) {
      return new UnsupportedModelException(
          "onnxruntime cannot run a GRU with no steps, or a GRU or LSTM with an empty batch");
    }
    boolean lacking =
        e.getCode() == OrtException.OrtErrorCode.ORT_NOT_IMPLEMENTED
            || LACKING.matcher(message).find();
    return lacking
        ? new UnsupportedModelException("onnxruntime: " + message)
        : new RondoException("onnxruntime: " + message, e);
  }
}
