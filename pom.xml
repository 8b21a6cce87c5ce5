<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>ai.rondo</groupId>
  <artifactId>rondo-parent</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>

  <name>Rondo</name>
  <description>An ONNX execution provider for recurrent networks, in pure Java.</description>

  <modules>
    <module>bom</module>
    <module>onnx-schemas</module>
    <module>ops</module>
    <module>native</module>
    <module>provider</module>
    <module>models</module>
    <module>data</module>
    <module>conformance</module>
    <module>integrations/onnxruntime</module>
    <module>integrations/flink</module>
    <module>cli</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- A fixed time makes the jars reproducible. -->
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <commons-cli.version>1.11.0</commons-cli.version>
    <javadoc.hidden>ai.rondo.internal.*</javadoc.hidden>
    <maven.javadoc.legacyMode>false</maven.javadoc.legacyMode>
    <onnxruntime.version>1.29.0</onnxruntime.version>
    <protobuf.version>4.36.2</protobuf.version>
    <!-- The latest release, whose API tools/check-api holds this one against. -->
    <released.commit>9242a6b525957246e86c454ff2e78043a3720092</released.commit>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.13.4</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
              <manifestEntries>
                <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <compilerArgs>
              <!-- Linking the default string concatenation is a noticeable part of a cold start. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
            <useModulePath>false</useModulePath>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <argLine>--add-modules jdk.incubator.vector</argLine>
            <systemPropertyVariables>
              <!-- Otherwise timing would decide whether a test reaches the vector kernels. -->
              <rondo.rehearsal>false</rondo.rehearsal>
            </systemPropertyVariables>
            <environmentVariables>
              <ORT_DISABLE_TELEMETRY>1</ORT_DISABLE_TELEMETRY>
            </environmentVariables>
          </configuration>
        </plugin>
        <!-- mvn spotless:apply, on JDK 17: later formatters drop 17, and this one predates 25. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <googleJavaFormat>
                <version>1.28.0</version>
                <reflowLongStrings>true</reflowLongStrings>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- The sources and Javadoc jars. -->
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.4.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <configuration>
              <quiet>true</quiet>
              <legacyMode>${maven.javadoc.legacyMode}</legacyMode>
              <doclint>all,-missing</doclint>
              <detectOfflineLinks>false</detectOfflineLinks>
              <excludePackageNames>${javadoc.hidden}</excludePackageNames>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- The linter and the null checker, on JDK 25. Error Prone needs .mvn/jvm.config. -->
    <profile>
      <id>lint</id>
      <properties>
        <lint.strict>true</lint.strict>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>${lint.strict}</failOnWarning>
              <compilerArgs combine.children="append">
                <!-- Silencing the Vector API's "incubating" warning takes JDK 22 or later. -->
                <arg>-Xlint:-incubating</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne -XepExcludedPaths:.*/target/generated-.* -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=ai.rondo -XepOpt:NullAway:JSpecifyMode=true</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.12.10</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.self="override">
                    <arg>-Xlint:-incubating</arg>
                    <arg>--add-modules=jdk.incubator.vector</arg>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>-Xplugin:ErrorProne -XepExcludedPaths:.*/target/generated-.* -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
