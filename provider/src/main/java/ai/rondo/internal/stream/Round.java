package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RondoException;
import ai.rondo.error.RunCancelledException;
import ai.rondo.internal.load.LoadedModel;
import ai.rondo.internal.plan.Failures;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Steps many streams at once. It sorts them into groups of equal shapes, and runs each {@link
 * Group} as a few batches. No stream or buffer changes until every stream has its results.
 *
 * @param <S> the caller's type of stream
 */
public final class Round<S> {
  private final LoadedModel model;
  private final Function<S, StreamState> stateOf;

  /** Makes what steps the streams of one session. Any number of threads may use it at once. */
  public Round(LoadedModel model, Function<S, StreamState> stateOf) {
    this.model = model;
    this.stateOf = stateOf;
  }

  /**
   * Steps each stream on its inputs. Writes into its buffers or, if there are none, returns new
   * tensors.
   */
  public List<Map<String, Tensor>> step(
      List<S> streams,
      List<Map<String, Tensor>> inputs,
      @Nullable List<Map<String, Tensor>> buffers) {
    Objects.requireNonNull(streams, "streams is null");
    Objects.requireNonNull(inputs, "inputs is null");
    if (buffers != null) {
      checkCount(streams, buffers, "outputs");
    }
    checkCount(streams, inputs, "inputs");
    List<Map<String, Tensor>> copies = buffers == null ? new ArrayList<>() : List.of();
    int entered = 0;
    try {
      Row groups = null;
      while (entered < streams.size()) {
        S given = Objects.requireNonNull(streams.get(entered), "one of the streams is null");
        StreamState stream = stateOf.apply(given);
        int index = entered++;
        groups = join(groups, enter(stream, index, inputs.get(index)));
      }
      for (Row group = groups; group != null; group = group.nextGroup) {
        Group.run(group);
      }
      for (int i = 0; i < streams.size(); i++) {
        StreamState stream = stateOf.apply(streams.get(i));
        try {
          stream.prepare(stream.row().results, buffers == null ? Map.of() : buffers.get(i));
        } catch (RondoException e) {
          throw failure(i, e);
        }
        if (buffers == null) {
          copies.add(stream.copies(stream.row().results));
        }
      }
      for (int i = 0; i < streams.size(); i++) {
        StreamState stream = stateOf.apply(streams.get(i));
        stream.commit(stream.row().results, buffers == null ? Map.of() : buffers.get(i));
      }
      return copies;
    } catch (OutOfMemoryError e) {
      throw Failures.at("the streams' step", e);
    } finally {
      for (int i = 0; i < entered; i++) {
        leave(stateOf.apply(streams.get(i)));
      }
    }
  }

  /** Fills a stream's row with its inputs, and checks them against their declarations. */
  private Row enter(StreamState stream, int index, Map<String, Tensor> inputs) {
    Row row = stream.row();
    try {
      if (row.plan.model != model) {
        throw new InvalidDataException("it belongs to another session");
      }
      if (row.index != Row.FREE) {
        throw new InvalidDataException("it is also stream " + row.index + ", expected each once");
      }
      row.index = index;
      row.program = stream.feed(inputs, false);
      row.plan.checkInputs(row.arguments);
    } catch (RondoException e) {
      throw failure(index, e);
    }
    row.hash = 0;
    for (int i = 0; i < row.arguments.length; i++) {
      row.hash = 31 * row.hash + Arrays.hashCode(row.argument(i).dims());
    }
    return row;
  }

  /** Makes a stream let go of the caller's inputs and of the other streams. */
  private static void leave(StreamState stream) {
    stream.endStep();
    stream.row().index = Row.FREE;
    stream.row().next = null;
    stream.row().nextGroup = null;
  }

  /** Puts the index of the stream that is at fault in front of a failure's message. */
  static RondoException failure(int index, RondoException cause) {
    return cause instanceof RunCancelledException ? cause : Failures.at("stream " + index, cause);
  }

  private static void checkCount(List<?> streams, List<?> maps, String role) {
    if (maps.size() != streams.size()) {
      throw new InvalidDataException(
          "there are %s maps of %s, expected one for each of the %s streams"
              .formatted(maps.size(), role, streams.size()));
    }
  }

  /** Adds a row to its group, or puts a new group in front, and returns the first group. */
  private static Row join(@Nullable Row groups, Row row) {
    for (Row group = groups; group != null; group = group.nextGroup) {
      if (group.hasTheShapesOf(row)) {
        row.next = group.next;
        group.next = row;
        return Objects.requireNonNull(groups);
      }
    }
    row.nextGroup = groups;
    return row;
  }
}
