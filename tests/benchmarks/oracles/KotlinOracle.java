// Usage: java -cp KOTLIN/lib/kotlin-compiler.jar KotlinOracle.java ROOT KOTLIN/lib/kotlin-stdlib.jar
// Prints what the Kotlin compiler (2.1, with its first front end) binds each name to, in Kotlin
// files and in the Java files beside them. All are compiled as one module. Jars are not
// downloaded, so names that depend on them are left out.
import com.intellij.openapi.util.Disposer;
import com.intellij.psi.*;
import com.intellij.psi.util.PsiTreeUtil;
import java.nio.file.*;
import java.util.*;
import org.jetbrains.kotlin.asJava.elements.KtLightElement;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.descriptors.impl.TypeAliasConstructorDescriptor;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.resolve.calls.util.*;
import org.jetbrains.kotlin.resolve.source.PsiSourceElement;
import org.jetbrains.kotlin.synthetic.SyntheticJavaPropertyDescriptor;
import org.jetbrains.kotlin.types.error.ErrorUtils;

public class KotlinOracle {
    static Path root;
    static BindingContext bindings;

    public static void main(String[] arguments) throws Exception {
        root = Path.of(arguments[0]).toRealPath();
        var javaFiles = find(".java").stream().filter(p -> !p.endsWith("module-info.java")).toList();
        var settings = new CompilerConfiguration();
        settings.put(CommonConfigurationKeys.MODULE_NAME, "oracle");
        settings.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
        settings.put(JVMConfigurationKeys.JDK_HOME, new java.io.File(System.getProperty("java.home")));
        JvmContentRootsKt.addJvmClasspathRoot(settings, new java.io.File(arguments[1]));
        for (var file : find(".kt")) ContentRootsKt.addKotlinSourceRoot(settings, file.toString());
        for (var file : javaFiles) JvmContentRootsKt.addJavaSourceRoot(settings, file.toFile());
        var environment = KotlinCoreEnvironment.createForProduction(
            Disposer.newDisposable(), settings, EnvironmentConfigFiles.JVM_CONFIG_FILES);
        var project = environment.getProject();
        bindings = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
            project, environment.getSourceFiles(), new NoScopeRecordCliBindingTrace(project), settings,
            environment::createPackagePartProvider).getBindingContext();
        for (var file : environment.getSourceFiles())
            PsiTreeUtil.findChildrenOfType(file, KtSimpleNameExpression.class).forEach(KotlinOracle::kotlinUse);
        for (var path : javaFiles) {
            var file = PsiManager.getInstance(project).findFile(environment.findLocalFile(path.toString()));
            PsiTreeUtil.findChildrenOfType(file, PsiJavaCodeReferenceElement.class).forEach(KotlinOracle::javaUse);
        }
        System.exit(0);
    }

    static List<Path> find(String ending) throws Exception {
        return Files.walk(root).filter(p -> p.toString().endsWith(ending)).sorted().toList();
    }

    static void kotlinUse(KtSimpleNameExpression use) {
        if (use.getReferencedNameElementType() != KtTokens.IDENTIFIER || use instanceof KtLabelReferenceExpression
            || use instanceof KtEnumEntrySuperclassReferenceExpression) return;
        DeclarationDescriptor target = bindings.get(BindingContext.SHORT_REFERENCE_TO_COMPANION_OBJECT, use);
        if (target == null) target = bindings.get(BindingContext.REFERENCE_TARGET, use);
        var call = CallUtilKt.getResolvedCall(use, bindings);
        if (target == null || ErrorUtils.isError(target) || target instanceof PackageViewDescriptor) return;
        if (call != null && !call.getStatus().isSuccess()) return;
        if (target instanceof ImportedFromObjectCallableDescriptor<?> imported) target = imported.getCallableFromObject();
        if (target instanceof FakeCallableDescriptorForObject object) target = object.getReferencedDescriptor();
        if (target instanceof TypeAliasConstructorDescriptor made) target = made.getTypeAliasDescriptor();
        if (target instanceof ConstructorDescriptor made) target = made.getConstructedClass();
        if (target instanceof org.jetbrains.kotlin.resolve.sam.SamConstructorDescriptor made) target = made.getBaseDescriptorForSynthetic();
        if (target instanceof SyntheticJavaPropertyDescriptor property) target = property.getGetMethod();
        if (target instanceof org.jetbrains.kotlin.descriptors.synthetic.SyntheticMemberDescriptor<?> adapter)
            target = adapter.getBaseDescriptorForSynthetic();
        var places = new ArrayList<PsiElement>();
        addDeclarations(target, places);
        String kind = target instanceof ClassDescriptor type ? (type.getKind() == ClassKind.ENUM_ENTRY ? "field" : "type")
            : target instanceof TypeAliasDescriptor ? "type"
            : target instanceof FunctionDescriptor ? (isMember(target) ? "method" : "function")
            : target instanceof PropertyDescriptor ? (isMember(target) ? "field" : "variable")
            : "local";
        // `copy`, `values` and `field` are written nowhere.
        if (target instanceof CallableMemberDescriptor member && member.getKind() == CallableMemberDescriptor.Kind.SYNTHESIZED) places.clear();
        print(use, use.getReferencedName(), kind, places);
    }

    static boolean isMember(DeclarationDescriptor target) {
        return target.getContainingDeclaration() instanceof ClassDescriptor;
    }

    /** An inherited or delegated member is declared wherever those that it overrides are. */
    static void addDeclarations(DeclarationDescriptor target, List<PsiElement> places) {
        if (target instanceof CallableMemberDescriptor member && (member.getKind() == CallableMemberDescriptor.Kind.FAKE_OVERRIDE
                || member.getKind() == CallableMemberDescriptor.Kind.DELEGATION)) {
            for (var each : member.getOverriddenDescriptors()) addDeclarations(each, places);
        } else if (target.getOriginal() instanceof DeclarationDescriptorWithSource declared
                && declared.getSource() instanceof PsiSourceElement source && source.getPsi() != null) {
            places.add(source.getPsi());
        }
    }

    static void javaUse(PsiJavaCodeReferenceElement use) {
        PsiElement target;
        try {
            var result = use.advancedResolve(false);
            target = result.isValidResult() ? result.getElement() : null;
        } catch (RuntimeException | LinkageError error) {
            return; // The compiler carries only a part of the Java front end.
        }
        if (target == null || target instanceof PsiPackage || use.getReferenceNameElement() == null) return;
        if (target instanceof PsiMethod method && method.isConstructor()) return;
        String kind = target instanceof PsiTypeParameter ? "local" : target instanceof PsiClass ? "type"
            : target instanceof PsiMethod ? "method" : target instanceof PsiField ? "field" : "local";
        if (target instanceof KtLightElement<?, ?> light) target = light.getKotlinOrigin();
        if (target instanceof KtPropertyAccessor accessor) target = accessor.getProperty();
        if (target != null) print(use.getReferenceNameElement(), use.getReferenceName(), kind, List.of(target));
    }

    static void print(PsiElement use, String name, String kind, List<PsiElement> places) {
        var targets = new StringJoiner(",");
        for (var place : places)
            if (place instanceof PsiNamedElement named && pathOf(place) != null && place.getTextRange() != null)
                targets.add("[\"%s\",%d,\"%s\"]".formatted(pathOf(place), lineOf(place), named.getName()));
        System.out.printf("{\"path\":\"%s\",\"line\":%d,\"name\":\"%s\",\"kind\":\"%s\",\"targets\":[%s]}%n",
            pathOf(use), lineOf(use), name, targets.length() == 0 ? "external" : kind, targets);
    }

    static String pathOf(PsiElement element) {
        var file = element.getContainingFile();
        if (file == null || file.getVirtualFile() == null) return null;
        var path = Path.of(file.getVirtualFile().getPath());
        return path.startsWith(root) ? root.relativize(path).toString() : null;
    }

    static long lineOf(PsiElement element) {
        return element.getContainingFile().getViewProvider().getDocument().getLineNumber(element.getTextOffset()) + 1;
    }
}
