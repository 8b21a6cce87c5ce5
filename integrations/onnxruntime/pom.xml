<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ai.rondo</groupId>
    <artifactId>rondo-parent</artifactId>
    <version>0.3.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>rondo-onnxruntime</artifactId>
  <name>Rondo for onnxruntime</name>
  <description>Rondo as an execution provider inside onnxruntime.</description>

  <properties>
    <module.name>ai.rondo.onnxruntime</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-provider</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
      <version>${onnxruntime.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-conformance</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Builds the C shim into the jar: -Dort.headers=FOLDER, which holds onnxruntime_c_api.h. -->
    <profile>
      <id>shim</id>
      <activation>
        <property>
          <name>ort.headers</name>
        </property>
      </activation>
      <properties>
        <shim.compiler>cc</shim.compiler>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.5.0</version>
            <executions>
              <execution>
                <id>compile-shim</id>
                <phase>process-classes</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${shim.compiler}</executable>
                  <!-- So that a relative ort.headers means what it does in the shell. -->
                  <workingDirectory>${session.executionRootDirectory}</workingDirectory>
                  <arguments>
                    <argument>-std=c11</argument>
                    <argument>-O2</argument>
                    <argument>-Wall</argument>
                    <argument>-Wextra</argument>
                    <argument>-Werror</argument>
                    <argument>-shared</argument>
                    <argument>-fPIC</argument>
                    <argument>-fvisibility=hidden</argument>
                    <argument>-pthread</argument>
                    <!-- onnxruntime's threads may end, and detach, after it unloads the library. -->
                    <argument>-Wl,-z,nodelete</argument>
                    <argument>-DRONDO_VERSION="${project.version}"</argument>
                    <argument>-isystem${ort.headers}</argument>
                    <argument>-isystem${java.home}/include</argument>
                    <argument>-isystem${java.home}/include/linux</argument>
                    <argument>${project.basedir}/src/main/c/api.c</argument>
                    <argument>${project.basedir}/src/main/c/provider.c</argument>
                    <argument>-o</argument>
                    <argument>${project.build.outputDirectory}/ai/rondo/internal/plugin/shim-${os.name}-${os.arch}.so</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <rondo.shim.required>true</rondo.shim.required>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
