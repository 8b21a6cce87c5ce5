package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.compile.LoadedModel;
import ai.rondo.internal.plan.Failures;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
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

  /** Steps each stream on its inputs, and returns the outputs of each. */
  public List<Map<String, Tensor>> step(List<S> streams, List<Map<String, Tensor>> inputs) {
    List<Map<String, Tensor>> copies = new ArrayList<>(streams.size());
    step(streams, inputs, null, copies);
    return copies;
  }

  /** Steps each stream on its inputs, and writes into its buffers. */
  public void step(
      List<S> streams, List<Map<String, Tensor>> inputs, List<Map<String, Tensor>> buffers) {
    checkCount(streams, buffers, "outputs");
    step(streams, inputs, buffers, null);
  }

  private void step(
      List<S> streams,
      List<Map<String, Tensor>> inputs,
      @Nullable List<Map<String, Tensor>> buffers,
      @Nullable List<Map<String, Tensor>> copies) {
    checkCount(streams, inputs, "inputs");
    int entered = 0;
    try {
      Seat groups = null;
      while (entered < streams.size()) {
        Seat seat = seat(streams, entered);
        int index = entered++;
        seat.enter(model, index, inputs.get(index));
        groups = join(groups, seat);
      }
      for (Seat group = groups; group != null; group = group.nextGroup) {
        Group.run(group);
      }
      for (int i = 0; i < streams.size(); i++) {
        seat(streams, i).check(buffers == null ? Map.of() : buffers.get(i));
        if (copies != null) {
          copies.add(seat(streams, i).handOver());
        }
      }
      for (int i = 0; i < streams.size(); i++) {
        seat(streams, i).commit(buffers == null ? Map.of() : buffers.get(i));
      }
    } catch (OutOfMemoryError e) {
      throw Failures.at("the streams' step", e);
    } finally {
      for (int i = 0; i < entered; i++) {
        seat(streams, i).leave();
      }
    }
  }

  private Seat seat(List<S> streams, int index) {
    return stateOf.apply(streams.get(index)).seat();
  }

  private static void checkCount(List<?> streams, List<?> maps, String role) {
    if (maps.size() != streams.size()) {
      throw new InvalidDataException(
          "there are "
              + maps.size()
              + " maps of "
              + role
              + ", expected one for each of the "
              + streams.size()
              + " streams");
    }
  }

  /** Adds a seat to its group, or puts a new group in front, and returns the first group. */
  private static Seat join(@Nullable Seat groups, Seat seat) {
    seat.hash = seat.hashOfShapes();
    for (Seat group = groups; group != null; group = group.nextGroup) {
      if (group.hash == seat.hash && group.hasTheShapesOf(seat)) {
        seat.next = group.next;
        group.next = seat;
        return Objects.requireNonNull(groups);
      }
    }
    seat.nextGroup = groups;
    return seat;
  }
}
