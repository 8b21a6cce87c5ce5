package ai.rondo.fuzz;

import static ai.rondo.fuzz.Format.noise;
import static ai.rondo.fuzz.Verdict.attempt;

import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.Conversions;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** Adds built networks and the conversions to what {@link GraphFuzzer} tries. */
public final class ModelFuzzer {
  private static final List<UnaryOperator<Model>> CONVERSIONS =
      List.of(
          Conversions::portable,
          Conversions::withPortableFunctions,
          Conversions::fuseWeightNorm,
          Conversions::foldConstants,
          Conversions::exposeStates);

  private ModelFuzzer() {}

  /** Takes the number of the first mutant, and for how many seconds to go on. */
  public static void main(String[] args) throws InterruptedException {
    List<Specimen> seeds = new ArrayList<>(Seeds.all());
    seeds.addAll(networks());
    GraphFuzzer fuzzer =
        new GraphFuzzer(Seeds.withGradients(seeds), ModelFuzzer::convertAndExercise);
    long first = Long.parseLong(args[0]);
    long start = System.nanoTime();
    long count = 0;
    long accepted = 0;
    for (;
        System.nanoTime() - start < TimeUnit.SECONDS.toNanos(Long.parseLong(args[1]));
        count += 100) {
      accepted += fuzzer.run(first + count, 100);
    }
    System.out.println(count + " mutants, of which " + accepted + " ran; no faults");
  }

  /** Returns networks of each cell, as they are built, in portable form and quantised. */
  static List<Specimen> networks() {
    List<Specimen> seeds = new ArrayList<>();
    for (RecurrentStack stack :
        List.of(
            RecurrentStack.rnn(3),
            RecurrentStack.gru(3).withLayers(2),
            RecurrentStack.lstm(3).withBothDirections(),
            RecurrentStack.sru(3))) {
      Model network = network(stack);
      Map<String, Value> inputs = Map.of(network.graph().inputs().get(0).name(), noise(4, 2, 5));
      seeds.add(new Specimen(network, inputs));
      seeds.add(new Specimen(Conversions.portable(network), inputs));
    }
    Model lstm = network(RecurrentStack.lstm(3));
    seeds.add(
        new Specimen(
            Conversions.quantize(lstm),
            Map.of(lstm.graph().inputs().get(0).name(), noise(4, 2, 5))));
    return seeds;
  }

  /** Returns a network from [T,N,5] to [T,N,2]. */
  private static Model network(RecurrentStack stack) {
    return NetworkBuilder.features(5).recurrent(stack).linear(2).build();
  }

  /** Converts, saves, reads and runs a specimen. Returns nothing if any of these refuses it. */
  static Optional<Map<String, Value>> convert(Specimen specimen, long seed) {
    UnaryOperator<Model> conversion =
        CONVERSIONS.get(new SplittableRandom(seed).nextInt(CONVERSIONS.size()));
    return attempt(
        () ->
            Session.open(ModelFiles.toBytes(conversion.apply(specimen.model())), Exercise.OPTIONS)
                .runValues(specimen.inputs(), Exercise.DEADLINE));
  }

  static Optional<Map<String, Value>> convertAndExercise(Specimen specimen, long seed) {
    convert(specimen, seed);
    return Exercise.run(specimen, seed);
  }
}
