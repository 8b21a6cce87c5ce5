package ai.rondo.audio;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.steps.StepInputs;
import ai.rondo.internal.steps.Steps;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Silero VAD, from version 4 on. Its file declares any length and any rate, yet it gives nonsense
 * for all but a few, so Rondo knows it by its ports.
 *
 * @param pairs its states
 * @param framings what it was trained on, with the best for each rate first
 */
record Silero(Map<String, String> pairs, List<Framing> framings) {
  private static final int WIDE = 16_000;
  private static final int NARROW = 8000;

  private static final Silero VERSION_4 =
      new Silero(
          Map.of("hn", "h", "cn", "c"),
          List.of(
              new Framing(WIDE, 512, 0),
              new Framing(WIDE, 1024, 0),
              new Framing(WIDE, 1536, 0),
              new Framing(NARROW, 256, 0),
              new Framing(NARROW, 512, 0),
              new Framing(NARROW, 768, 0)));

  private static final Silero LATER =
      new Silero(
          Map.of("stateN", "state"),
          List.of(new Framing(WIDE, 512, 64), new Framing(NARROW, 256, 32)));

  /** Returns null for any other model. */
  static @Nullable Silero of(Session session) {
    return LATER.hasPortsOf(session, 128)
        ? LATER
        : VERSION_4.hasPortsOf(session, 64) ? VERSION_4 : null;
  }

  /** Some exports lack the input for the rate. */
  private boolean hasPortsOf(Session session, int stateWidth) {
    List<ValueInfo> inputs = session.inputs();
    return others(inputs, Set.copyOf(pairs.values())).equals(Set.of("input"))
        && others(session.outputs(), pairs.keySet()).equals(Set.of("output"))
        && Graphs.names(inputs).containsAll(pairs.values())
        && Graphs.names(session.outputs()).containsAll(pairs.keySet())
        && isFrame(Inputs.declaredAxes(Inputs.named(inputs, "input")))
        && pairs.values().stream()
            .map(state -> Inputs.declaredAxes(Inputs.named(inputs, state)))
            .allMatch(shape -> isState(shape, stateWidth));
  }

  private boolean isFrame(List<Dimension> shape) {
    return shape.size() == 2
        && framings.stream()
            .anyMatch(f -> !shape.get(1).isFixed() || shape.get(1).size() == length(f));
  }

  private static boolean isState(List<Dimension> shape, int width) {
    return shape.size() == 3 && shape.get(0).size() == 2 && shape.get(2).size() == width;
  }

  private static Set<String> others(List<ValueInfo> ports, Set<String> states) {
    return Graphs.names(ports).stream()
        .filter(name -> !states.contains(name) && !name.equals("sr"))
        .collect(Collectors.toSet());
  }

  /** Returns the framing for audio at some rate, or refuses options that fit none. */
  Framing choose(Steps steps, AudioOptions.Values options, int sourceRate) {
    Tensor given = options.inputs.get("sr");
    List<Framing> possible =
        framings.stream()
            .filter(f -> given == null || Arrays.equals(given.toLongArray(), new long[] {f.rate()}))
            .filter(f -> inputs(steps, f.rate()).fixedRows(1).orElse(length(f)) == length(f))
            .toList();
    boolean narrow = (options.rate == null ? sourceRate : options.rate) <= NARROW;
    List<Framing> usable = narrow ? usable(steps, possible) : possible;
    IntSummaryStatistics rates = usable.stream().mapToInt(Framing::rate).summaryStatistics();
    int rate = Objects.requireNonNullElse(options.rate, narrow ? rates.getMin() : rates.getMax());
    return usable.stream()
        .filter(f -> f.rate() == rate && (options.stft == null || options.stft == 0))
        .filter(f -> options.frame == null || options.frame == f.frame())
        .filter(f -> options.context == null || options.context == f.context())
        .findFirst()
        .orElseThrow(() -> refusal(usable(steps, possible)));
  }

  /** Some files have only the network for 16 kHz, and give its answer whatever the rate. */
  private static List<Framing> usable(Steps steps, List<Framing> possible) {
    List<Framing> wide = possible.stream().filter(f -> f.rate() == WIDE).toList();
    if (wide.isEmpty() || wide.size() == possible.size()) {
      return possible;
    }
    int length = length(possible.get(wide.size()));
    Tensor noise = Tensor.of(new Random(1).doubles(length, -0.1, 0.1).toArray(), length, 1);
    Map<String, Tensor> atNarrow = answer(steps, NARROW, noise);
    return atNarrow.isEmpty() || atNarrow.equals(answer(steps, WIDE, noise)) ? wide : possible;
  }

  /** Returns a first step's results, or none if the model cannot take the frame at that rate. */
  private static Map<String, Tensor> answer(Steps steps, int rate, Tensor frame) {
    StepInputs inputs = inputs(steps, rate);
    try {
      return steps.newStream().step(inputs.with(frame, inputs.shape(frame.size(), 1)));
    } catch (InvalidDataException wrongFrame) {
      return Map.of();
    }
  }

  private static StepInputs inputs(Steps steps, int rate) {
    return steps.inputs(OptionalInt.of(rate));
  }

  private static int length(Framing framing) {
    return framing.frame() + framing.context();
  }

  private static InvalidDataException refusal(List<Framing> usable) {
    return new InvalidDataException(
        "the model is Silero VAD, which cannot be fed in this way; leave the framing out, or give one of these:%s"
            .formatted(
                usable.stream()
                    .map(
                        f ->
                            "\nAudioOptions.withRate(%d) AudioOptions.withFrame(%d) AudioOptions.withContext(%d)"
                                .formatted(f.rate(), f.frame(), f.context()))
                    .collect(Collectors.joining())));
  }
}
