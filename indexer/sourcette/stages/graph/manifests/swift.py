"""Package.swift, Podfile and podspec files, for Swift and Objective-C.

Package.swift gives `targets`: for each a `name`, a `kind` (`target`, `testTarget`,
`executableTarget`, ...), its `path` ("" if the target lies in the usual place, such as
`Sources/NAME` or `Tests/NAME`), the paths to `exclude` inside it, and the names of the targets
and products that are its `dependencies`. `products` maps each module that comes from outside
to its package, and `links` each local package to its folder. A Podfile has `links` too.
"""

import re
from typing import Any

from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    RUNTIME,
    Requirement,
    declaring,
    line_at,
)
from sourcette.stages.graph.manifests.common.scripts import (
    C_COMMENTS,
    HASH_COMMENTS,
    bracketed,
    listed,
    literals,
    option,
    ruby_statements,
    uncommented,
)
from sourcette.stages.graph.paths import name_of

_FRAMEWORKS = """ARKit AVFAudio AVFoundation AVKit Accelerate Accessibility ActivityKit AdSupport
Android AppIntents AppKit AppTrackingTransparency ApplicationServices AudioToolbox
AuthenticationServices BackgroundTasks Bionic CFNetwork CallKit CarPlay Carbon Charts ClockKit
CloudKit Cocoa Combine CommonCrypto Compression Contacts ContactsUI CoreAudio CoreBluetooth CoreData
CoreFoundation CoreGraphics CoreHaptics CoreImage CoreLocation CoreMIDI CoreML CoreMedia CoreMotion
CoreNFC CoreServices CoreSpotlight CoreTelephony CoreText CoreTransferable CoreVideo CryptoKit
Darwin DeveloperToolsSupport DeviceCheck Dispatch Distributed EventKit EventKitUI FileProvider
Foundation FoundationEssentials FoundationNetworking FoundationXML GameController GameKit
GameplayKit Glibc HealthKit HomeKit IOKit ImageIO Intents IntentsUI JavaScriptCore LinkPresentation
LocalAuthentication MachO MapKit MediaPlayer MessageUI Metal MetalKit MetricKit MobileCoreServices
MultipeerConnectivity Musl NaturalLanguage Network NetworkExtension OSLog ObjectiveC Observation
PDFKit PackageDescription PackagePlugin PassKit PencilKit Photos PhotosUI PlaygroundSupport PushKit
QuartzCore QuickLook RealityKit RegexBuilder ReplayKit SQLite3 SafariServices SceneKit Security
ServiceManagement Social Speech SpriteKit StoreKit Swift SwiftData SwiftUI Synchronization System
SystemConfiguration Testing TipKit UIKit UniformTypeIdentifiers UserNotifications
UserNotificationsUI VideoToolbox Vision VisionKit WASILibc WatchConnectivity WatchKit WebKit
WidgetKit WinSDK XCTest _Concurrency objc os simd ucrt zlib"""
_STANDARD = frozenset(_FRAMEWORKS.split())
_TARGET = r"\.(target|(?:test|executable|binary)Target|systemLibrary|macro|plugin)\s*\((?=\s*name:)"
_POD = re.compile(r"(?:pod|(\w+)\.(?:\w+\.)?dependency)[ (]")


def is_standard(name: str) -> bool:
    return re.split(r"[./]", name)[0] in _STANDARD


def read(path: str, text: str) -> dict[str, Any]:
    if name_of(path).lower().endswith(".swift"):
        return _package(uncommented(text, C_COMMENTS))
    return _pods(uncommented(text, HASH_COMMENTS))


def _package(code: str) -> dict[str, Any]:
    targets, products, for_release = [], dict[str, str](), set[str]()
    for found, arguments in bracketed(code, _TARGET):
        # `.plugin(name:, targets:)` among the products is not a target.
        if found[1] == "plugin" and "capability" not in arguments:
            continue
        wanted = listed(arguments, "dependencies")
        outside = {
            option(product, "name"): option(product, "package")
            for _, product in bracketed(wanted, r"\.product\s*\(")
        }
        products |= outside
        names = literals(re.sub(r'package:\s*"[^"]*"', "", wanted))
        if found[1] != "testTarget":
            for_release.update(name.lower() for name in (*names, *outside.values()))
        targets.append(
            {
                "name": option(arguments, "name"),
                "kind": found[1],
                "path": option(arguments, "path"),
                "exclude": literals(listed(arguments, "exclude")),
                "dependencies": names,
            }
        )
    requirements, links = [], {}
    for found, arguments in bracketed(code, r"\.package\s*\("):
        place = option(arguments, "url") or option(arguments, "path") or option(arguments, "id")
        name = option(arguments, "name") or name_of(place.rstrip("/")).removesuffix(".git")
        if option(arguments, "path"):
            links[name] = place
        version = re.sub(r'\b(?:name|url|path|id):\s*"[^"]*"\s*,?|"', "", arguments)
        scope = RUNTIME if name.lower() in for_release or not targets else DEVELOPMENT
        requirements.append(Requirement(name, version, scope, line_at(code, found.start())))
    libraries = [option(each, "name") for _, each in bracketed(code, r"\.library\s*\(")]
    own = re.findall(r'\bPackage\s*\(\s*name:\s*"([^"]+)"', code)[:1]
    manifest = declaring(dict.fromkeys(own + libraries), requirements)
    return manifest | {"targets": targets, "products": products, "links": links}


def _pods(code: str) -> dict[str, Any]:
    requirements, links = [], {}
    for line, statement, blocks in ruby_statements(code):
        if _POD.match(statement) and (words := literals(statement)):
            name = words[0].partition("/")[0]  # `Firebase/Auth` is a part of `Firebase`.
            if folder := option(statement, "path"):
                links[name] = folder
            versions = [word for word in words[1:] if re.match(r"[~<>=\d]", word)]
            for_tests = any(re.search(r"Tests\b|test_spec", head) for head in blocks)
            scope = DEVELOPMENT if for_tests or "Debug" in words[1:] else RUNTIME
            requirements.append(Requirement(name, ", ".join(versions), scope, line))
    own = re.findall(r"""\.name\s*=\s*["']([\w.+-]+)""", code)[:1]
    return declaring(own, requirements) | {"targets": [], "products": {}, "links": links}
