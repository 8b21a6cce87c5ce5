package ai.rondo.fuzz;

import static ai.rondo.fuzz.Format.noise;
import static ai.rondo.fuzz.Verdict.attempt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType.OfTensor;
import ai.rondo.models.KerasImporter;
import ai.rondo.models.SavedFiles;
import ai.rondo.tensor.Tensor;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Changes the wiring and the settings in the description of Keras models, which damage to the bytes
 * of an archive never reaches. A mutant must be refused, or give a valid model with the shapes that
 * it declares.
 */
public final class WiringFuzzer {
  private static final int OPEN_SIZE = 6;
  private static final List<JsonElement> ODD_VALUES =
      JsonParser.parseString(
              "[null, true, false, 0, 1, 2, 3, -1, -2, 2147483647, 0.5, '', 'same',"
                  + " 'channels_first', [], [1], [1, 2], [null], {}]")
          .getAsJsonArray()
          .asList();

  /** A value in the description, with its key and its place in the lists under that key. */
  private record Site(String role, JsonElement value, Consumer<JsonElement> replace) {}

  private final List<Map<String, byte[]>> seeds = new ArrayList<>();
  private final Path file;

  WiringFuzzer(Path folder) throws IOException {
    file = folder.resolve("mutant.keras");
    for (Path model : SavedFiles.kerasModels(SavedFiles.FOLDER.resolve("graphs"))) {
      if (model.toString().endsWith(".keras")) {
        seeds.add(SavedFiles.unzip(model));
      }
    }
  }

  /** Takes the number of the first mutant, and for how many seconds to go on. */
  public static void main(String[] args) throws IOException {
    WiringFuzzer fuzzer = new WiringFuzzer(Files.createDirectories(Path.of("target/fuzz")));
    long first = Long.parseLong(args[0]);
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(args[1]));
    long count = 0;
    long accepted = 0;
    for (; System.nanoTime() - end < 0; count += 100) {
      accepted += fuzzer.run(first + count, 100);
    }
    System.out.println(count + " mutants, of which " + accepted + " ran; no faults");
  }

  /** Returns how many of some mutants were imported and ran. */
  int run(long first, int count) throws IOException {
    int accepted = 0;
    for (long number = first; number < first + count; number++) {
      Map<String, byte[]> entries =
          new LinkedHashMap<>(seeds.get(Math.floorMod(number, seeds.size())));
      JsonElement description =
          JsonParser.parseString(new String(entries.get("config.json"), UTF_8));
      List<String> changes = mutate(description, new SplittableRandom(number));
      entries.put("config.json", description.toString().getBytes(UTF_8));
      SavedFiles.zip(file, entries);
      try {
        accepted +=
            attempt(() -> KerasImporter.read(file).model()).filter(WiringFuzzer::runs).isPresent()
                ? 1
                : 0;
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("mutant " + number + ": " + changes, e);
      }
    }
    return accepted;
  }

  /** Replaces values by odd ones, or by others in the same role, such as another layer's input. */
  private static List<String> mutate(JsonElement description, SplittableRandom random) {
    List<Site> sites = new ArrayList<>();
    collect("", description, sites);
    List<Site> wiring =
        sites.stream()
            .filter(
                site ->
                    site.role.matches(
                        "(inbound_nodes|\\w+put_layers|keras_history|k?w?args|layers).*"))
            .toList();
    List<String> changes = new ArrayList<>();
    for (int left = 1 + random.nextInt(2); left > 0; left--) {
      Site site = any(random.nextBoolean() && !wiring.isEmpty() ? wiring : sites, random);
      List<Site> peers = sites.stream().filter(other -> other.role.equals(site.role)).toList();
      JsonElement value =
          random.nextInt(3) == 0 ? any(ODD_VALUES, random) : any(peers, random).value;
      site.replace.accept(value.deepCopy());
      changes.add(site.role + ": " + site.value + " -> " + value);
    }
    return changes;
  }

  private static void collect(String role, JsonElement parent, List<Site> sites) {
    if (parent instanceof JsonObject object) {
      for (String key : object.keySet()) {
        if (!key.matches(
            ".*(initializer|regularizer|constraint|_config|module|registered_name|dtype)")) {
          sites.add(new Site(key, object.get(key), value -> object.add(key, value)));
          collect(key, object.get(key), sites);
        }
      }
    } else if (parent instanceof JsonArray array) {
      for (int i = 0; i < array.size(); i++) {
        int index = i;
        String inner = role + (array.get(i).isJsonPrimitive() ? "[" + i + "]" : "[]");
        sites.add(new Site(inner, array.get(i), value -> array.set(index, value)));
        collect(inner, array.get(i), sites);
      }
    }
  }

  private static <T> T any(List<T> items, SplittableRandom random) {
    return items.get(random.nextInt(items.size()));
  }

  /** A run may still be refused, since the sizes that are tried need not suit the model. */
  private static boolean runs(Model model) {
    Session session = Session.open(model, Exercise.OPTIONS);
    Map<String, Tensor> inputs = new HashMap<>();
    for (ValueInfo input : model.graph().inputs()) {
      OfTensor type = (OfTensor) input.type();
      int[] shape =
          type.shape().stream()
              .mapToInt(axis -> axis.isFixed() ? (int) Math.min(axis.size(), 20) : OPEN_SIZE)
              .toArray();
      inputs.put(input.name(), noise(shape).cast(type.elementType()));
    }
    Optional<Map<String, Tensor>> outputs = attempt(() -> session.run(inputs, Exercise.DEADLINE));
    for (ValueInfo output : outputs.isPresent() ? model.graph().outputs() : List.<ValueInfo>of()) {
      List<Dimension> declared = ((OfTensor) output.type()).shape();
      int[] shape = outputs.get().get(output.name()).shape();
      assertThat(shape).as("%s", output).hasSize(declared.size());
      for (int axis = 0; axis < shape.length; axis++) {
        if (declared.get(axis).isFixed()) {
          assertThat(shape[axis]).as("%s", output).isEqualTo(declared.get(axis).size());
        }
      }
    }
    return outputs.isPresent();
  }
}
