// The signatures of the Unity 6 API that the unity library writes calls to. Only Debug.Log has any effect.
using System;

namespace UnityEngine
{
    public class Object
    {
        public string name;
        public static void Destroy(Object target, float delay = 0f) { }
        public static T Instantiate<T>(T original, Vector3 position, Quaternion rotation) where T : Object => original;
    }

    public class GameObject : Object
    {
        public Transform transform;
        public static GameObject FindWithTag(string tag) => null;
        public bool CompareTag(string tag) => false;
        public bool TryGetComponent<T>(out T component) { component = default(T); return false; }
    }

    public class Component : Object
    {
        public GameObject gameObject;
        public string tag;
        public Transform transform;
        public T GetComponent<T>() => default(T);
    }

    public class Transform : Component
    {
        public Vector3 position, right;
        public Quaternion rotation;
        public void LookAt(Transform target) { }
        public void Rotate(Vector3 axis, float angle) { }
        public void Translate(Vector3 translation) { }
    }

    public class Behaviour : Component { public bool enabled; }
    public class MonoBehaviour : Behaviour { }
    public class ScriptableObject : Object { }
    public class Animator : Behaviour { public void SetTrigger(string name) { } }
    public class AudioClip : Object { }
    public class Sprite : Object { }
    public static class Random { public static int Range(int least, int beyond) => least; }
    public class Collider : Component { }
    public class Collider2D : Behaviour { }
    public class Collision { public GameObject gameObject; }
    public class Collision2D { public GameObject gameObject; }
    public enum ForceMode { Impulse }
    public enum ForceMode2D { Impulse }

    public class AudioSource : Behaviour
    {
        public static void PlayClipAtPoint(AudioClip clip, Vector3 position) { }
        public void PlayOneShot(AudioClip clip) { }
    }

    public class Rigidbody : Component
    {
        public Vector3 linearVelocity;
        public void AddForce(Vector3 force, ForceMode mode) { }
    }

    public class Rigidbody2D : Component
    {
        public Vector2 linearVelocity;
        public void AddForce(Vector2 force, ForceMode2D mode) { }
    }

    public struct Vector2
    {
        public static Vector2 up, down;
        public float x, y;
        public Vector2(float x, float y) { this.x = x; this.y = y; }
        public static Vector2 operator *(Vector2 vector, float scale) => vector;
        public static implicit operator Vector2(Vector3 vector) => default(Vector2);
        public static implicit operator Vector3(Vector2 vector) => default(Vector3);
    }

    public struct Vector3
    {
        public static Vector3 up, down, right, forward;
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static float Distance(Vector3 a, Vector3 b) => 0f;
        public static Vector3 MoveTowards(Vector3 current, Vector3 target, float step) => target;
        public static Vector3 operator +(Vector3 a, Vector3 b) => a;
        public static Vector3 operator -(Vector3 a, Vector3 b) => a;
        public static Vector3 operator *(Vector3 vector, float scale) => vector;
        public static Vector3 operator *(float scale, Vector3 vector) => vector;
    }

    public struct Quaternion
    {
        public static Quaternion Euler(float x, float y, float z) => default(Quaternion);
        public static Vector3 operator *(Quaternion rotation, Vector3 point) => point;
    }

    public struct Color32
    {
        public Color32(byte r, byte g, byte b, byte a) { }
        public static implicit operator Color(Color32 color) => default(Color);
    }

    public struct Color { }
    public struct LayerMask { public static implicit operator int(LayerMask mask) => 0; }
    public struct RaycastHit2D { public static implicit operator bool(RaycastHit2D hit) => false; }

    public static class Time { public static float time, deltaTime; }
    public static class Debug { public static void Log(object message, Object context) => Console.WriteLine(message); }

    public static class Physics
    {
        public static bool Raycast(Vector3 origin, Vector3 direction, float distance, int layers) => false;
    }

    public static class Physics2D
    {
        public static RaycastHit2D Raycast(Vector2 origin, Vector2 direction, float distance, int layers) => default(RaycastHit2D);
    }

    public static class Mathf
    {
        public static float Clamp(float value, float min, float max) => value;
        public static int Clamp(int value, int min, int max) => value;
        public static float Max(float a, float b) => a;
        public static int Max(int a, int b) => a;
    }

    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
    public class RequireComponent : Attribute { public RequireComponent(Type type) { } }
    public class CreateAssetMenuAttribute : Attribute { public string menuName; }
    public class DisallowMultipleComponent : Attribute { }
    public class HeaderAttribute : Attribute { public HeaderAttribute(string header) { } }
    public class MinAttribute : Attribute { public MinAttribute(float min) { } }
    public class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public class SerializeField : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
}

namespace TMPro
{
    public class TMP_Text : UnityEngine.MonoBehaviour { public string text; }
}

namespace UnityEngine.AI
{
    public class NavMeshAgent : Behaviour { public bool SetDestination(Vector3 target) => true; }
}

namespace UnityEngine.Events
{
    public class UnityEvent { public void Invoke() { } }
}

namespace UnityEngine.SceneManagement
{
    public static class SceneManager { public static void LoadScene(string name) { } }
}

namespace UnityEngine.InputSystem
{
    public enum InputActionType { Value, Button }
    public struct CompositeSyntax { public CompositeSyntax With(string part, string binding) => this; }

    public class InputAction
    {
        public InputAction(string name, InputActionType type) { }
        public void AddBinding(string path) { }
        public CompositeSyntax AddCompositeBinding(string composite) => default(CompositeSyntax);
        public void Enable() { }
        public void Disable() { }
        public void Dispose() { }
        public bool IsPressed() => false;
        public bool WasPressedThisFrame() => false;
        public bool WasReleasedThisFrame() => false;
        public T ReadValue<T>() where T : struct => default(T);
    }
}
