package ai.rondo.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The layering that docs/architecture.md describes. It lives here because the tests of cli see
 * every published module.
 */
class ArchitectureTest {
  private static final JavaClasses RONDO =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("ai.rondo");

  /**
   * Every package, by its name within {@code ai.rondo}. It may use those on its own line and on
   * earlier ones. A name that ends in two dots includes the packages below it. The root package is
   * split by class, since the engine knows a few of its types.
   */
  private static final List<List<String>> LAYERS =
      """
      error
      tensor internal.tensor
      internal.file
      internal.npy
      graph internal.graph internal.schema internal.onnx
      io
      internal.kernel..
      internal.operator
      internal.ops..
      internal.lanes
      internal.jni
      Limits CustomOperator NodeProfile Precision
      internal.plan
      internal.fuse
      internal.lower
      internal.autodiff.rules
      internal.autodiff
      internal.compile
      internal.axes
      internal.cells
      internal.load
      internal.ports
      internal.stream
      . internal.session
      internal.steps
      audio
      internal.trainer
      training
      internal.weights
      internal.portable
      internal.rewrite
      internal.network
      internal.pytorch
      internal.keras.saved
      internal.keras
      models
      internal.csv
      internal.time
      internal.table
      data internal.fit internal.forecast
      internal.timing
      internal.reference
      conformance internal.cases
      internal.plugin
      onnxruntime
      flink
      internal.chart
      internal.feed
      internal.frames
      internal.inspect
      cli
      benchmark
      """
          .lines()
          .map(line -> List.of(line.split(" ")))
          .toList();

  /** Returns the position of a class's layer, or -1 if it has none. */
  private static int layerOf(String packageName, String className) {
    String name =
        packageName.equals("ai.rondo") ? "." : packageName.substring("ai.rondo.".length());
    for (int layer = 0; layer < LAYERS.size(); layer++) {
      for (String entry : LAYERS.get(layer)) {
        if (entry.equals(name)
            || (name.equals(".") && entry.equals(className))
            || (entry.endsWith("..") && (name + ".").startsWith(entry.replace("..", ".")))) {
          return layer;
        }
      }
    }
    return -1;
  }

  private static int layerOf(JavaClass type) {
    return layerOf(type.getPackageName(), type.getName().replaceAll(".*\\.|\\$.*", ""));
  }

  /** This reads the sources, so it also finds a module that is missing from the class path. */
  @Test
  void everyPackageHasALayerAndSaysItsJob() throws IOException {
    Set<Path> folders = new HashSet<>();
    try (Stream<Path> poms =
        Files.find(Path.of(".."), 3, (file, attributes) -> file.endsWith("pom.xml"))) {
      for (Path sources :
          poms.map(pom -> pom.resolveSibling("src/main/java/ai/rondo"))
              .filter(Files::exists)
              .toList()) {
        try (Stream<Path> files = Files.walk(sources)) {
          files.filter(Files::isRegularFile).forEach(file -> folders.add(file.getParent()));
        }
      }
    }
    assertThat(folders)
        .hasSizeGreaterThan(LAYERS.size())
        .allSatisfy(
            folder -> {
              String name =
                  folder
                      .toString()
                      .replace(File.separatorChar, '.')
                      .replaceAll(".*src.main.java.", "");
              assertThat(layerOf(name, "")).as("the layer of " + name).isNotNegative();
              assertThat(folder.resolve("package-info.java")).exists();
              assertThat(name.equals("ai.rondo.benchmark") || RONDO.containPackage(name))
                  .as("the other tests see " + name)
                  .isTrue();
            });
  }

  @Test
  void aLayerUsesOnlyThoseBelowIt() {
    List<String> upward = new ArrayList<>();
    for (JavaClass type : RONDO) {
      int layer = layerOf(type);
      type.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass().getBaseComponentType())
          .distinct()
          .filter(used -> used.getName().startsWith("ai.rondo.") && layerOf(used) > layer)
          .forEach(used -> upward.add(type.getName() + " uses " + used.getName()));
    }
    assertThat(upward).isEmpty();
  }

  @Test
  void operatorFamiliesFormNoCycle() {
    slices().matching("ai.rondo.internal.ops.(*)..").should().beFreeOfCycles().check(RONDO);
  }

  @Test
  void theEngineKnowsNoOperator() {
    noClasses()
        .that()
        .resideInAPackage("ai.rondo.internal.plan")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("ai.rondo.internal.ops..")
        .check(RONDO);
  }

  @Test
  void theVectorApiIsReachedOnlyThroughTheChoiceOfKernels() {
    noClasses()
        .that()
        .resideOutsideOfPackage("ai.rondo.internal.kernel.vector")
        .and()
        .doNotHaveSimpleName("KernelChoice")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("jdk.incubator.vector", "ai.rondo.internal.kernel.vector")
        .check(RONDO);
  }

  /** Relocating the package would rewrite such a string; see {@code Domains}. */
  @Test
  void noLibrarySpellsOutTheDomainOfOurOperators() throws IOException {
    for (String module : List.of("onnx-schemas", "ops", "provider", "models", "data")) {
      try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          assertThat(Files.readAllLines(file))
              .as("use Domains in " + file)
              .noneMatch(line -> line.matches(".*(?<!getLogger\\()\"ai\\.rondo[\":].*"));
        }
      }
    }
  }

  @Test
  void eachLibraryStaysInItsPlace() {
    Map.of(
            "com.google.protobuf..",
            "ai.rondo.internal.onnx",
            "org.apache.commons.csv..",
            "ai.rondo.internal.csv",
            "org.apache.flink..",
            "ai.rondo.flink")
        .forEach(
            (library, home) ->
                noClasses()
                    .that()
                    .resideOutsideOfPackage(home)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(library)
                    .check(RONDO));
  }

  @Test
  void thePublicApiShowsNoInternalType() {
    List<JavaMember> members =
        RONDO.that(describe("are public API", ArchitectureTest::isPublicApi)).stream()
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .toList();
    assertThat(members)
        .isNotEmpty()
        .allSatisfy(
            member ->
                assertThat(member.getAllInvolvedRawTypes())
                    .as(member.getFullName())
                    .noneMatch(
                        type ->
                            type.getName().contains(".internal.")
                                || type.getName().startsWith("com.google.")));
  }

  private static boolean isPublicApi(JavaClass type) {
    return !type.getPackageName().contains(".internal.")
        && type.getModifiers().contains(JavaModifier.PUBLIC);
  }
}
