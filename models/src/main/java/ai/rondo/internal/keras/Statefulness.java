package ai.rondo.internal.keras;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.stream.StateExposer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a stream of a stateful model computes what successive calls do in Keras. There, only
 * the stateful layers carry anything from one call to the next. A stream carries everything.
 */
final class Statefulness {
  private @Nullable Config stateful;
  private @Nullable Config restarting;

  /** The number of TimeDistributed layers around the current one, whose axis 1 is not time. */
  private int wrappers;

  /** Records a recurrent layer that keeps its state between calls. */
  void carries(Config layer) {
    if (wrappers > 0) {
      throw layer.unsupported("it is stateful inside TimeDistributed");
    }
    stateful = layer;
  }

  /** Records a layer that reads other steps than its own, and forgets them after each call. */
  void restarts(Config layer) {
    if (wrappers == 0) {
      restarting = layer;
    }
  }

  <T> T withinStep(Supplier<T> work) {
    wrappers++;
    T result = work.get();
    wrappers--;
    return result;
  }

  /** Refuses a stateful model whose stream would give other results than Keras, or none. */
  void check(Model model) {
    if (stateful == null) {
      return;
    }
    String wayOut = ". To import it for whole sequences, set stateful=False";
    if (restarting != null) {
      throw stateful.unsupported(
          "it is stateful, while "
              + restarting
              + " starts afresh in each call, and a stream cannot do both"
              + wayOut);
    }
    try {
      var unused = StateExposer.expose(model);
    } catch (UnsupportedModelException e) {
      throw stateful.unsupported(
          "it is stateful, but no stream can carry its state, since "
              + String.valueOf(e.getMessage()).replaceFirst("(?s);.*", "")
              + wayOut);
    }
  }
}
