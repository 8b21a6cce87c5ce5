package ai.rondo.cli;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.StatePairs;
import ai.rondo.StreamTiming;
import ai.rondo.error.RondoException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** What {@code rondo inspect} says about a model's states and streams. */
final class StreamListing {
  private StreamListing() {}

  static void print(Session session, Terminal terminal) {
    StatePairs pairs = session.statePairs();
    printStatePairs(pairs, terminal);
    boolean paired = !pairs.found().isEmpty();
    SessionStream stream;
    try {
      stream = paired ? session.stream(pairs.found()) : session.stream();
    } catch (RondoException e) {
      boolean open = !paired && !pairs.candidates().isEmpty();
      terminal.print(
          "streams: "
              + (open ? "only if the uncertain pairs are states; " : "no; ")
              + InspectVerb.oneLine(e));
      return;
    }
    StreamTiming timing = stream.timing();
    OptionalLong steps = stream.fixedLength();
    terminal.print(
        "streams: yes, "
            + (steps.isPresent()
                ? "but its time axis is fixed, so only in chunks of " + steps.getAsLong()
                : timing.inputAxes().isEmpty()
                    ? "a whole window at each step"
                    : "in chunks of any length")
            + (paired ? ", by its state pairs" : ""));
    List<List<String>> rows = new ArrayList<>();
    timing
        .inputAxes()
        .forEach((name, axis) -> rows.add(List.of("input", name, "time on axis " + axis)));
    timing
        .outputs()
        .forEach(
            (name, output) ->
                rows.add(
                    List.of(
                        "output",
                        name,
                        "time on axis " + output.axis(),
                        "rate "
                            + output.frames()
                            + (output.steps() == 1 ? "" : "/" + output.steps()),
                        "delay " + output.delay())));
    terminal.table(rows);
  }

  private static void printStatePairs(StatePairs pairs, Terminal terminal) {
    List<List<String>> rows = new ArrayList<>();
    pairs.found().forEach((output, input) -> rows.add(List.of(output, "->", input)));
    pairs
        .candidates()
        .forEach(
            (input, outputs) ->
                rows.add(List.of(String.join(" or ", outputs), "->", input, "uncertain")));
    if (!rows.isEmpty()) {
      terminal.print("state pairs");
      terminal.table(rows);
    }
  }
}
