package ai.rondo.cli;

import ai.rondo.Precision;
import ai.rondo.SessionOptions;
import java.util.List;
import java.util.Locale;
import org.apache.commons.cli.Option;

/** The options of every verb that opens a session. */
final class SessionArguments {
  static final List<Option> OPTIONS =
      List.of(
          Verb.option("threads", "N", "the most threads that one run may use"),
          Verb.option(
              "precision",
              "NAME",
              "float (default), or int16 or int8 for quicker products with a small error"),
          Verb.flag("scalar", "use the scalar kernels and not the vector or native ones"),
          Verb.flag(
              "float16-weights", "round large weights to float16, which speeds up large layers"));

  private SessionArguments() {}

  static SessionOptions parse(Arguments arguments) {
    SessionOptions options =
        SessionOptions.defaults().withFloat16Weights(arguments.has("float16-weights"));
    String precision = arguments.choice("precision", "float", "int16", "int8");
    options = options.withPrecision(Precision.valueOf(precision.toUpperCase(Locale.ROOT)));
    if (arguments.has("threads")) {
      options = options.withThreads(arguments.integer("threads", 1, 1));
    }
    return arguments.has("scalar") ? options.withVectorKernels(false) : options;
  }
}
